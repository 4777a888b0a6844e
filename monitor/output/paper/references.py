"""The works that generated text cites: key -> (in the text, in the reference list)."""

REFERENCES = {
    "sequential": (
        "Schönbrodt et al., 2017",
        "Schönbrodt, F. D., Wagenmakers, E.-J., Zehetleitner, M., & Perugini, M. (2017). "
        "Sequential hypothesis testing with Bayes factors: Efficiently testing mean differences. "
        "*Psychological Methods, 22*(2), 322–339.",
    ),
    "design": (
        "Schönbrodt & Wagenmakers, 2018",
        "Schönbrodt, F. D., & Wagenmakers, E.-J. (2018). Bayes factor design analysis: Planning "
        "for compelling evidence. *Psychonomic Bulletin & Review, 25*(1), 128–142.",
    ),
    "default": (
        "Rouder et al., 2009",
        "Rouder, J. N., Speckman, P. L., Sun, D., Morey, R. D., & Iverson, G. (2009). Bayesian "
        "*t* tests for accepting and rejecting the null hypothesis. *Psychonomic Bulletin & "
        "Review, 16*(2), 225–237.",
    ),
    "informed": (
        "Gronau et al., 2020",
        "Gronau, Q. F., Ly, A., & Wagenmakers, E.-J. (2020). Informed Bayesian *t*-tests. "
        "*The American Statistician, 74*(2), 137–143.",
    ),
    "raw": (
        "Dienes, 2014",
        "Dienes, Z. (2014). Using Bayes to get the most out of non-significant results. "
        "*Frontiers in Psychology, 5*, Article 781.",
    ),
    "csibra": (
        "Csibra et al., 2016",
        "Csibra, G., Hernik, M., Mascaro, O., Tatone, D., & Lengyel, M. (2016). Statistical "
        "treatment of looking-time data. *Developmental Psychology, 52*(4), 521–536.",
    ),
    "binomial": (
        "Jeffreys, 1961",
        "Jeffreys, H. (1961). *Theory of probability* (3rd ed.). Oxford University Press.",
    ),
    "correlation": (
        "Ly et al., 2016",
        "Ly, A., Verhagen, J., & Wagenmakers, E.-J. (2016). Harold Jeffreys's default Bayes "
        "factor hypothesis tests: Explanation, extension, and application in psychology. "
        "*Journal of Mathematical Psychology, 72*, 19–32.",
    ),
    "lee-wagenmakers": (
        "Lee & Wagenmakers, 2013",
        "Lee, M. D., & Wagenmakers, E.-J. (2013). *Bayesian cognitive modeling: A practical "
        "course*. Cambridge University Press.",
    ),
    "kass-raftery": (
        "Kass & Raftery, 1995",
        "Kass, R. E., & Raftery, A. E. (1995). Bayes factors. *Journal of the American "
        "Statistical Association, 90*(430), 773–795.",
    ),
}
