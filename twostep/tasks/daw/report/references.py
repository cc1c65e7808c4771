"""The works that the methods of the two-step task cite."""

BRANDS = (
    "Brands, A. M., Mathar, D., & Peters, J. Signatures of heuristic-based directed exploration in "
    "two-step sequential decision task behaviour. Preprint; revised as Computational Psychiatry, "
    "9(1), 39–62 (2025). doi:10.5334/cpsy.101"
)
DAW = (
    "Daw, N. D., Gershman, S. J., Seymour, B., Dayan, P., & Dolan, R. J. (2011). Model-based "
    "influences on humans' choices and striatal prediction errors. Neuron, 69(6), 1204–1215. "
    "doi:10.1016/j.neuron.2011.02.027"
)
EPPINGER = (
    "Eppinger, B., Walter, M., Heekeren, H. R., & Li, S.-C. (2013). Of goals and habits: "
    "Age-related and individual differences in goal-directed decision-making. Frontiers in "
    "Neuroscience, 7, 253. doi:10.3389/fnins.2013.00253"
)
AKAM = (
    "Akam, T., Costa, R., & Dayan, P. (2015). Simple plans or sophisticated habits? State, "
    "transition and learning interactions in the two-step task. PLOS Computational Biology, "
    "11(12), e1004648. doi:10.1371/journal.pcbi.1004648"
)
MILLER = (
    "Miller, K. J., Brody, C. D., & Botvinick, M. M. (2016). Identifying model-based and "
    "model-free patterns in behavior on multi-step tasks. bioRxiv, 096339."
)
