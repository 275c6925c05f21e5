# Turns the records of `count` into its tables. A record is one of:
#   checksum ROUTE PROGRAM KERNEL VALUE
#   counts ROUTE PROGRAM KERNEL, and then the fields that `fields` names
# A kernel that is several entries has their sum, and the most registers of any.
BEGIN {
  fieldCount = split("instructions read written barriers global shared first sass registers spills", fields)
  mostSectors = 1.15
  mostInstructions = 1.25
  mostMean = 0.7
  checksumTolerance = 1e-5
}

{ kernel = ($3 == "first" ? "first/" : "") $4 }

$1 == "checksum" {
  checksum[$2, kernel] = $5
  if ($2 == "ompjit")
    kernels[++kernelCount] = kernel
}

$1 == "counts" {
  for (i = 1; i <= fieldCount; ++i)
    if (fields[i] != "registers")
      value[$2, kernel, fields[i]] += $(4 + i)
    else if ($(4 + i) > value[$2, kernel, fields[i]])
      value[$2, kernel, fields[i]] = $(4 + i)
  value[$2, kernel, "sectors"] = value[$2, kernel, "read"] + value[$2, kernel, "written"]
}

function pair(field) {
  return sprintf("%.0f / %.0f", value["ompjit", kernel, field], value["nvcc", kernel, field])
}

function ratio(field,    ours, theirs) {
  ours = value["ompjit", kernel, field]
  theirs = value["nvcc", kernel, field]
  return ours == theirs ? 1 : ours / (theirs ? theirs : 1)
}

function complain(text) { complaints = complaints "error: " text "\n" }

function checkLimit(field, limit) {
  if (ratio(field) > limit)
    complain(sprintf("%s has %.2f times nvcc's %s, and the limit is %.2f", kernel, ratio(field), field, limit))
}

function checkKernel(    ours, theirs) {
  ours = checksum["ompjit", kernel]
  theirs = checksum["nvcc", kernel]
  if (ours !~ /^-?[0-9]/ || theirs !~ /^-?[0-9]/ || (ours - theirs) ^ 2 > (checksumTolerance * theirs) ^ 2)
    complain("the checksums of " kernel " differ: " ours " and " theirs)
  checkLimit("instructions", mostInstructions)
  checkLimit("sectors", mostSectors)
}

END {
  print "| Kernel | Warp instructions | Ratio | In the first launch | Sectors read | Sectors written | Barriers | Global atomics | Shared atomics |"
  print "|---|--:|--:|--:|--:|--:|--:|--:|--:|"
  for (k = 1; k <= kernelCount; ++k) {
    kernel = kernels[k]
    printf "| `%s` | %s | %.2f | %.2f | %s | %s | %s | %s | %s |\n", kernel, pair("instructions"),
      ratio("instructions"), ratio("first"), pair("read"), pair("written"), pair("barriers"),
      pair("global"), pair("shared")
    logSum += log(ratio("instructions"))
    firstLogSum += log(ratio("first"))
    checkKernel()
  }
  mean = exp(logSum / kernelCount)
  printf "| Geometric mean of %d | | **%.2f** | %.2f | | | | | |\n\n", kernelCount, mean, exp(firstLogSum / kernelCount)
  if (isWholeSuite && mean > mostMean)
    complain(sprintf("the geometric mean is %.3f, and the limit is %.2f", mean, mostMean))

  print "| Kernel | SASS instructions | Registers | Bytes spilled |"
  print "|---|--:|--:|--:|"
  for (k = 1; k <= kernelCount; ++k) {
    kernel = kernels[k]
    printf "| `%s` | %s | %s | %s |\n", kernel, pair("sass"), pair("registers"), pair("spills")
  }
  fflush()
  printf "%s", complaints >"/dev/stderr"
  exit complaints != ""
}
