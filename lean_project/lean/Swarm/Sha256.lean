/-! SHA-256 (FIPS 180-4), which Lean's core lacks. -/

namespace Swarm.Sha256

private def roundConstants : Array UInt32 := #[
  0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
  0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
  0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
  0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
  0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
  0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
  0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
  0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2]

@[inline] private def rotate (x n : UInt32) : UInt32 := (x >>> n) ||| (x <<< (32 - n))

private def pad (message : ByteArray) : ByteArray := Id.run do
  let bits := message.size.toUInt64 * 8
  let mut bytes := message.push 0x80
  while bytes.size % 64 != 56 do bytes := bytes.push 0
  for i in [0:8] do bytes := bytes.push (bits >>> (56 - 8 * i.toUInt64)).toUInt8
  return bytes

private def schedule (bytes : ByteArray) (offset : Nat) : Array UInt32 := Id.run do
  let mut w := Array.emptyWithCapacity 64
  for i in [0:16] do
    let byte (j : Nat) := (bytes.get! (offset + 4 * i + j)).toUInt32
    w := w.push (byte 0 <<< 24 ||| byte 1 <<< 16 ||| byte 2 <<< 8 ||| byte 3)
  for i in [16:64] do
    let (x, y) := (w[i - 15]!, w[i - 2]!)
    w := w.push <|
      w[i - 16]! + (rotate x 7 ^^^ rotate x 18 ^^^ x >>> 3) + w[i - 7]! + (rotate y 17 ^^^ rotate y 19 ^^^ y >>> 10)
  return w

private def rounds (w : Array UInt32) (i : Nat) (a b c d e f g h : UInt32) : Array UInt32 :=
  if i < 64 then
    let s := h + (rotate e 6 ^^^ rotate e 11 ^^^ rotate e 25) + (e &&& f ^^^ ~~~e &&& g) + roundConstants[i]! + w[i]!
    let t := (rotate a 2 ^^^ rotate a 13 ^^^ rotate a 22) + (a &&& b ^^^ a &&& c ^^^ b &&& c)
    rounds w (i + 1) (s + t) a b c (d + s) e f g
  else #[a, b, c, d, e, f, g, h]

/-- The digest of the text's UTF-8 bytes, as 64 hexadecimal digits. -/
def hex (text : String) : String := Id.run do
  let bytes := pad text.toUTF8
  let mut h : Array UInt32 :=
    #[0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19]
  for block in [0:bytes.size / 64] do
    h := h.zipWith (· + ·) (rounds (schedule bytes (64 * block)) 0 h[0]! h[1]! h[2]! h[3]! h[4]! h[5]! h[6]! h[7]!)
  let mut digits := ""
  for word in h do
    for i in [0:8] do digits := digits.push (Nat.digitChar (word >>> (28 - 4 * i.toUInt32) &&& 15).toNat)
  return digits

end Swarm.Sha256
