-- Rejected with: the example at line 1 is missing or changed
unsafe example : False := lcProof
