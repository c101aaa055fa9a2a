"""Tables to votes.

Table -> Proposal (recognise) -> Reading, once sure or confirmed -> VoteFile -> Votes (merge)
"""
