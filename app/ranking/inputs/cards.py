"""The cards for the votes and the known answers."""

from functools import partial

from noisescope.app.ranking.inputs.opener import Opener
from noisescope.app.ranking.state import JudgesState
from noisescope.app.widgets.controls.basic import button
from noisescope.app.widgets.controls.input_card import Commands, InputCard
from noisescope.engine.phrases import counted
from noisescope.engine.ranking.analysis import Analysis
from noisescope.engine.ranking.files.merge import file_labels
from noisescope.engine.ranking.study import Study


class Cards:
    def __init__(self, state: JudgesState, opener: Opener) -> None:
        self._state, self._opener = state, opener
        self.votes = InputCard(
            "Votes", "Click to open tables of comparisons, or drop them", opener.browse, opener.open
        )
        tip = "One or more tables of comparisons"
        self.own_button = button("Open your own votes…", tip, opener.browse)
        self.known = InputCard(
            "Known answers",
            "True scores for some items, or winners for some pairs. Click, or drop a table",
            opener.browse_known,
            lambda paths: opener.open_known(paths[0]),
        )

    def show_analysis(self, study: Study, analysis: Analysis | None) -> None:
        fact = counted(len(study.collecting.items), "item") if study.awaits_votes else ""
        if analysis is not None:
            cast, items = round(analysis.audit.votes_used), len(analysis.audit.votes.items)
            fact = f"{counted(cast, 'vote')} · {counted(items, 'item')}"
        names = [file.name for file in study.files] or [
            "None yet" if study.awaits_votes else "Simulated crowd"
        ]
        kind = "rounds" if {*names} <= {each.name for each in study.collecting.rounds} else "files"
        self.votes.show_input(names[0] if len(names) == 1 else f"{len(names):,} {kind}", fact)
        self.votes.offer(self._commands(study))
        self.own_button.setVisible(not (study.files or study.awaits_votes))
        self.known.setVisible(bool(study.files))
        if study.known is None:
            self.known.show_input("Add…", "Optional", is_empty=True)
            self.known.offer({})
        else:
            self.known.show_input(study.known.name, "Judges are checked on it")
            self.known.offer({"Remove them": lambda: self._state.change(known=None)})

    def _commands(self, study: Study) -> Commands:
        opener = self._opener
        commands = {"Open votes…": opener.browse, "Open a folder…": opener.browse_folder}
        commands["Start a study with no votes…"] = opener.start_study
        if study.files or study.awaits_votes:
            commands["Add a file…"] = opener.browse_more
        named = zip(file_labels(study.files), study.files, strict=True)
        own = [(name, file) for name, file in named if not file.round_key]
        for name, file in own:
            commands[f"How {name} is read…"] = partial(opener.review, file)
        if len(own) > 1:
            for name, file in own:
                commands[f"Remove {name}"] = partial(opener.swap, file)
        return commands
