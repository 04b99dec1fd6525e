# Writes from_r.sql. Run from the top folder: Rscript tests/reference/from_r.R
out <- file("tests/reference/from_r.sql", "w")
writeLines(paste("-- Written by from_r.R with", R.version.string), out)
emit <- function(name, values, between = "; ") {
  text <- paste(format(values, digits = 13, trim = TRUE), collapse = between)
  writeLines(sprintf("INSERT INTO expected VALUES ('%s', '%s');", name, text), out)
}

x <- as.matrix(iris[, 1:4])
starts <- c(1, 51, 101)
unit <- function(m) m / sqrt(rowSums(m^2))
spaces <- list(
  none = x,
  zscore = scale(x),
  range = scale(x, apply(x, 2, min), apply(x, 2, function(v) diff(range(v)))),
  robust = scale(x, apply(x, 2, median), apply(x, 2, IQR)),
  mahalanobis = x %*% solve(chol(cov(x))),
  row_mean = x / rowMeans(x),
  row_max = x / apply(x, 1, max),
  row_zscore = t(scale(t(x))),
  cosine = unit(x),
  correlation = unit(x - rowMeans(x))
)
for (name in names(spaces)) {
  m <- spaces[[name]]
  within <- sapply(split(as.data.frame(m), iris$Species), function(g) sum(scale(g, scale = FALSE)^2))
  emit(paste("species within", name), within)
}
for (name in c("none", "zscore", "range", "robust", "mahalanobis")) {
  m <- spaces[[name]]
  fit <- kmeans(m, m[starts, ], algorithm = "Lloyd", iter.max = 100)
  emit(paste("lloyd labels", name), fit$cluster, " ")
  emit(paste("lloyd within", name), fit$tot.withinss)
  emit(paste("lloyd centers", name), as.vector(t(rowsum(x, fit$cluster) / fit$size)))
}
center <- c(5, 3, 4, 1)
emit("distance mahalanobis", sqrt(mahalanobis(x[1:3, ], center, cov(x))))
emit("distance correlation", 1 - apply(x[1:3, ], 1, cor, center))
emit("distance cosine", 1 - unit(x[1:3, ]) %*% center / sqrt(sum(center^2)))
emit("distance manhattan", as.matrix(dist(rbind(center, x[1:3, ]), "manhattan"))[1, -1])

# Trees. The twelve countries are cluster::agriculture; USArrests has no tied distances.
library(cluster)
store <- function(name, table) {
  columns <- paste0("\"", tolower(names(table)), "\"", collapse = ", ")
  rows <- paste0("('", gsub("'", "''", rownames(table)), "', ", do.call(paste, c(table, sep = ", ")), ")")
  writeLines(sprintf("CREATE TABLE %s(name, %s);", name, columns), out)
  writeLines(sprintf("INSERT INTO %s VALUES %s;", name, paste(rows, collapse = ",\n  ")), out)
}
store("countries", agriculture)
store("arrests", USArrests)
z <- scale(USArrests)
for (metric in c("euclidean", "manhattan")) {
  emit(paste("diana", metric), sort(diana(z, metric = metric)$height))
}
groups <- cutree(hclust(dist(z), "ward.D2"), 4)
emit("ward then lloyd", sort(kmeans(z, rowsum(z, groups) / tabulate(groups), algorithm = "Lloyd")$size))

# Mixtures. Our BIC has the opposite sign to mclust's.
suppressMessages(library(mclust))
exact <- emControl(tol = c(1e-14, 1e-12))
for (model in c("EII", "VII", "EEI", "VEI", "EVI", "VVI", "EEE", "EEV", "VEV", "VVV", "E", "V")) {
  data <- if (nchar(model) == 1) x[, 3] else x
  fit <- me(data, model, unmap(iris$Species), prior = priorControl(), control = exact)
  emit(paste("prior", model), fit$loglik)
}
fit <- me(x, "VVV", unmap(iris$Species), control = exact)
emit("iris icl", -bic("VVV", fit$loglik, 150, 4, 3) - 2 * sum(log(apply(fit$z, 1, max))))
emit("iris row 71", c(fit$z[71, ], dens(x[c(71, 1), ], "VVV", parameters = fit$parameters, logarithm = TRUE)[1]))
store("faithful", faithful)
store("swiss", swiss)
store("trees", trees)
real <- list(arrests = USArrests, countries = agriculture, faithful = faithful, swiss = swiss, trees = trees)
for (name in names(real)) emit(paste("mclust bic", name), -Mclust(real[[name]], verbose = FALSE)$bic)

# Medoids and Gower's distance. flower has factors, and here gaps as well.
for (name in names(real)) {
  for (metric in c("euclidean", "manhattan")) {
    costs <- sapply(2:7, function(k) pam(real[[name]], k, metric = metric)$objective[["swap"]])
    emit(paste("pam", name, metric), costs * nrow(real[[name]]), ",")
  }
}
plants <- flower
plants[1:6] <- lapply(plants[1:6], function(v) factor(as.character(v)))
plants$V7[c(2, 9)] <- NA
plants$V4[c(2, 5)] <- NA
gower <- daisy(plants, "gower")
emit("daisy", as.vector(gower))
emit("daisy pam", pam(gower, 3)$objective[["swap"]] * nrow(plants))
emit("daisy single", hclust(gower, "single")$height)
emit("daisy average", hclust(gower, "average")$height)
plants$V4 <- ifelse(is.na(plants$V4), NA, paste("colour", plants$V4))
store("plants", as.data.frame(lapply(plants, function(v) paste0("'", v, "'"))))
close(out)
