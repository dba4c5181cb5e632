-- Rejected with: `proof_1` is missing

