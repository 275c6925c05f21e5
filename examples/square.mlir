// Squares each element of a memref on the device.
func.func @square(%x: memref<?xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf64>
  %map = omp.map.info var_ptr(%x : memref<?xf64>, f64) map_clauses(tofrom) capture(ByRef) -> memref<?xf64> {name = "x"}
  omp.target host_eval(%c0 -> %first, %n -> %end, %c1 -> %step : index, index, index)
             map_entries(%map -> %data : memref<?xf64>) {
    omp.teams {
      omp.parallel {
        omp.distribute {
          omp.wsloop {
            omp.loop_nest (%i) : index = (%first) to (%end) step (%step) {
              %value = memref.load %data[%i] : memref<?xf64>
              %squared = arith.mulf %value, %value : f64
              memref.store %squared, %data[%i] : memref<?xf64>
              omp.yield
            }
          } {omp.composite}
        } {omp.composite}
        omp.terminator
      } {omp.composite}
      omp.terminator
    }
    omp.terminator
  }
  return
}
