"""The forecast that the report's tests share."""

HOSTILE = ["<script>document.title='x'</script>", "=1+1", "../../up", r"$\frac$ [red]", "@SUM(A1)"]
DAY = "2019-02-26"
"""A morning in the invented league's last season on which there are fixtures."""

OPTIONS = {
    "workers": 1,
    "season.simulations": 2000,
    "season.history_steps": 2,
    "base_learners.logistic": None,
    "base_learners.dixon_coles": None,
}
