-- Rejected with: `wrong` changed between safe and `unsafe`
unsafe def wrong : False := wrong
