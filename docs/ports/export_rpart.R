# Write an rpart tree in partition-ref's JSON form of a model. Needs only base R.
#   source("export_rpart.R"); export_rpart(fit, "tree.json")
# A factor's column holds as.integer(x) - 1. With missing = FALSE the model takes no NA.
export_rpart <- function(fit, path, missing = TRUE) {
  frame <- fit$frame
  features <- attr(fit$terms, "term.labels")
  if (!fit$method %in% c("anova", "class")) stop("only the methods anova and class are exported")
  use <- fit$control$usesurrogate
  # An NA, or a level that a node never met, would follow the surrogates.
  if (use > 0 && any(frame$nsurrogate > 0) && (missing || any(fit$csplit == 2)))
    stop("surrogate splits cannot be read exactly: fit with maxsurrogate = 0")
  if (any(fit$parms$loss != 1 - diag(NROW(fit$parms$loss))))
    stop("a loss matrix cannot be read exactly: the class would not be the likeliest")
  array <- function(x) paste0("[", paste(x, collapse = ", "), "]")
  digits <- function(x) sprintf('"%.17g"', x)
  text <- function(x) array(vapply(enc2utf8(x), function(s) paste0('"', paste(
    vapply(utf8ToInt(s), function(u) if (u < 32 || u %in% c(34, 92)) sprintf("\\u%04x", u) else intToUtf8(u), ""),
    collapse = ""), '"'), ""))
  classes <- attr(fit, "ylevels")
  scored <- if (length(classes) == 2) 2 else seq_along(classes)
  numbers <- as.integer(rownames(frame))
  first <- cumsum(c(1, (frame$var != "<leaf>") + frame$ncompete + frame$nsurrogate))
  nodes <- character()
  add <- function(make) {  # Takes the next position before its children do.
    at <- length(nodes) + 1
    nodes[at] <<- ""
    made <- make()
    nodes[at] <<- made
    at - 1
  }
  leaf <- function(row) add(function() sprintf('{"id": %d, "value": %s}', row, array(digits(
    if (length(classes)) frame$yval2[row, 1 + length(classes) + scored] else frame$yval[row]))))
  node <- function(row) {
    if (frame$var[row] == "<leaf>") return(leaf(row))
    split <- fit$splits[first[row], ]
    kids <- match(2 * numbers[row] + 0:1, numbers)
    # What the split cannot place goes with the majority, or else stops here (side 0).
    sizes <- frame$n[kids]
    rest <- if (use < 2 || sizes[1] == sizes[2]) 0 else which.max(sizes)
    fork <- function(test, left, right) add(function() sprintf(
      '{"axis": %d, %s, "left": %d, "right": %d, "missing": "right"}',
      match(frame$var[row], features) - 1, test, left(), right()))
    to <- function(side) function() if (side == 0) leaf(row) else node(kids[side])
    if (abs(split["ncat"]) == 1) {
      sides <- if (split["ncat"] < 0) 1:2 else 2:1
      cut <- sprintf('"relation": "<", "threshold": %s', digits(split["index"]))
      if (rest == 0) return(fork(cut, to(sides[1]), function()
        fork('"relation": "<=", "threshold": "inf"', to(sides[2]), to(0))))
      at <- fork(cut, to(sides[1]), to(sides[2]))
      if (rest == sides[1]) nodes[at + 1] <<- sub('"right"}', '"left"}', nodes[at + 1], fixed = TRUE)
      return(at)
    }
    among <- function(side) sprintf('"relation": "in", "categories": %s',
      array(which(fit$csplit[split["index"], seq_len(split["ncat"])] == 2 * side - 1) - 1))
    if (rest > 0) return(fork(among(3 - rest), to(3 - rest), to(rest)))
    fork(among(1), to(1), function() fork(among(2), to(2), to(0)))
  }
  node(1)
  writeLines(useBytes = TRUE, con = path, c(
    '{"format": "partition-ref-model", "version": 1, "numbers": "float64",',
    sprintf('"features": %s, "missing": %s, "largest": %s,', text(features), tolower(missing),
      digits(.Machine$double.xmax)),
    sprintf('"base": %s,', array(rep(0, max(1, length(scored))))),
    if (length(classes)) sprintf('"classes": %s, "cutoff": "%d/2",', text(classes), +(length(classes) == 2)),
    sprintf('"trees": [{"nodes": [\n%s\n]}]}', paste(nodes, collapse = ",\n"))))
}
