"""Every experiment, by name."""

from . import comparisons, faults, few_cases, kbcc_paper, rapture_paper
from .comparisons import comparison
from .experiment import Experiment

EXPERIMENTS = {
    "promoters": Experiment(
        "RAPTURE Figure 3: promoters",
        "Learning curves of RAPTURE, KBANN, CF-KBANN and the standard learners, over 25 trials.",
        rapture_paper.promoter_trials,
        rapture_paper.promoter_report,
    ),
    "promoters-loo": Experiment(
        "Promoters, leave-one-out",
        "Each of the 106 sequences is tested once, after training on all the others.",
        rapture_paper.leave_one_out_trials,
        rapture_paper.leave_one_out_report,
    ),
    "soybean": Experiment(
        "RAPTURE Figure 4: soybean",
        "Accuracy, convergence and time with and without UPSTART, starting without the expert's rules.",
        rapture_paper.soybean_trials,
        rapture_paper.soybean_report,
    ),
    "logic": Experiment(
        "Parity and MONK",
        "Tasks that only hidden terms or joined tests can solve.",
        rapture_paper.logic_trials,
        rapture_paper.logic_report,
    ),
    "vowels": Experiment(
        "KBCC Tables 1 to 3: vowels",
        "All six transfers and three baselines, with 100 networks each.",
        kbcc_paper.vowel_trials,
        kbcc_paper.vowel_report,
    ),
    "spirals": Experiment(
        "Two spirals",
        "How many hidden units cascade-correlation needs, over 100 runs.",
        kbcc_paper.spiral_trials,
        kbcc_paper.spiral_report,
    ),
    "few-cases": Experiment(
        "Rules from few cases",
        "Both methods of revision against the standard learners on promoters, splice and soybean, over 25 splits.",
        few_cases.revision_trials,
        comparison,
    ),
    "faults": Experiment(
        "Finding planted faults",
        "Generated rule bases get a spurious rule, a missing rule and a reversed sign, and are revised on 500 cases.",
        faults.fault_trials,
        faults.fault_report,
    ),
    "borrowing": Experiment(
        "Borrowing from few cases",
        "The regularized cascade with and without a source, against the standard learners.",
        few_cases.borrowing_trials,
        comparison,
    ),
    "curve": Experiment(
        "Your cases: learning curve",
        "Both learners and the standard ones, from few cases to many, over 25 splits.",
        comparisons.own_curve,
        comparison,
        own=True,
    ),
    "cross-validation": Experiment(
        "Your cases: cross-validation",
        "Both learners and the standard ones, on the same 10 folds.",
        comparisons.own_folds,
        comparison,
        own=True,
    ),
    "transfer": Experiment(
        "Your cases: transfer",
        "A cascade with and without its sources, from few cases to many, over 25 splits.",
        comparisons.own_transfer,
        comparison,
        own=True,
    ),
}
