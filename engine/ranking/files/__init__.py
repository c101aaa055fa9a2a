"""Tables to votes.

Table -> Proposal (recognise) -> Reading, once sure or confirmed -> VoteFile -> Votes (merge)

`recognise` tries `matrix`, `by_name`, `survey` and `by_content`. `vote_file` lays the table out as
`entries`, and interprets their `answers`. `drafts` drives both for the window, `load` for scripts.
"""
