# The count model by mgcv::bam, for fire_fit.py. Prints the fit's seconds and writes its coefficients.
# Each term is a random slope by region with a known precision matrix, which `discrete = TRUE` fits fastest.
suppressMessages(library(mgcv))
arguments <- commandArgs(trailingOnly = TRUE)
setwd(arguments[1])
size <- as.integer(arguments[-1])
regions <- size[1]; months <- size[2]; terms <- size[3]; cores <- size[4]

rows <- as.data.frame(matrix(readBin("rows", "double", regions * months * (terms + 2)), ncol = terms + 2, byrow = TRUE))
names(rows) <- c("fires", "exposure", paste0("x", 1:terms))
rows$region <- factor(rep(1:regions, each = months))
precisions <- array(readBin("precisions", "double", regions^2 * terms), c(regions, regions, terms))

slopes <- sprintf(
  "s(region, by = x%d, bs = 're', xt = list(S = list(precisions[, , %d]), rank = regions))", 1:terms, 1:terms
)
formula <- reformulate(c("offset(exposure)", slopes), "fires", intercept = FALSE)
seconds <- system.time(
  fit <- bam(
    formula, family = negbin(1), data = rows, sp = rep(1, terms), discrete = nrow(rows), nthreads = cores,
    # With every penalty fixed it never sees that it has converged, so it is told when to stop.
    control = gam.control(scalePenalty = FALSE, maxit = 10)
  )
)[["elapsed"]]
writeBin(unname(coef(fit)), "coefficients")
cat(seconds)
