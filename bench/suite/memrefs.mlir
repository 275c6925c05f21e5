// Three kernels of the suite on memrefs. The last index is the contiguous one.

func.func @memref_triad(%a: memref<?xf64>, %b: memref<?xf64>, %c: memref<?xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?xf64>
  %a_map = omp.map.info var_ptr(%a : memref<?xf64>, f64) map_clauses(from) capture(ByRef) -> memref<?xf64>
  %b_map = omp.map.info var_ptr(%b : memref<?xf64>, f64) map_clauses(to) capture(ByRef) -> memref<?xf64>
  %c_map = omp.map.info var_ptr(%c : memref<?xf64>, f64) map_clauses(to) capture(ByRef) -> memref<?xf64>
  omp.target host_eval(%c0 -> %first, %n -> %end, %c1 -> %step : index, index, index)
      map_entries(%a_map -> %da, %b_map -> %db, %c_map -> %dc
                  : memref<?xf64>, memref<?xf64>, memref<?xf64>) {
    omp.teams { omp.parallel { omp.distribute { omp.wsloop {
      omp.loop_nest (%i) : index = (%first) to (%end) step (%step) {
        %three = arith.constant 3.0 : f64
        %x = memref.load %db[%i] : memref<?xf64>
        %y = memref.load %dc[%i] : memref<?xf64>
        %scaled = arith.mulf %three, %y fastmath<contract> : f64
        %sum = arith.addf %x, %scaled fastmath<contract> : f64
        memref.store %sum, %da[%i] : memref<?xf64>
        omp.yield
      }
    } {omp.composite} } {omp.composite} omp.terminator } {omp.composite} omp.terminator }
    omp.terminator
  }
  return
}

func.func @memref_jacobi_2d(%u: memref<?x?xf64>, %v: memref<?x?xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %u, %c0 : memref<?x?xf64>
  %last = arith.subi %n, %c1 : index
  %u_map = omp.map.info var_ptr(%u : memref<?x?xf64>, f64) map_clauses(to) capture(ByRef) -> memref<?x?xf64>
  %v_map = omp.map.info var_ptr(%v : memref<?x?xf64>, f64) map_clauses(tofrom) capture(ByRef) -> memref<?x?xf64>
  omp.target host_eval(%c1 -> %first, %last -> %end, %c1 -> %step : index, index, index)
      map_entries(%u_map -> %du, %v_map -> %dv
                  : memref<?x?xf64>, memref<?x?xf64>) {
    omp.teams { omp.parallel { omp.distribute { omp.wsloop {
      omp.loop_nest (%j, %i) : index = (%first, %first) to (%end, %end) step (%step, %step) collapse(2) {
        %one = arith.constant 1 : index
        %quarter = arith.constant 0.25 : f64
        %left = arith.subi %i, %one : index
        %right = arith.addi %i, %one : index
        %up = arith.subi %j, %one : index
        %down = arith.addi %j, %one : index
        %west = memref.load %du[%j, %left] : memref<?x?xf64>
        %east = memref.load %du[%j, %right] : memref<?x?xf64>
        %north = memref.load %du[%up, %i] : memref<?x?xf64>
        %south = memref.load %du[%down, %i] : memref<?x?xf64>
        %two = arith.addf %west, %east : f64
        %three = arith.addf %two, %north : f64
        %four = arith.addf %three, %south : f64
        %mean = arith.mulf %quarter, %four : f64
        memref.store %mean, %dv[%j, %i] : memref<?x?xf64>
        omp.yield
      }
    } {omp.composite} } {omp.composite} omp.terminator } {omp.composite} omp.terminator }
    omp.terminator
  }
  return
}

func.func @memref_matrix_product(%a: memref<?x?xf64>, %b: memref<?x?xf64>, %c: memref<?x?xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %c, %c0 : memref<?x?xf64>
  %a_map = omp.map.info var_ptr(%a : memref<?x?xf64>, f64) map_clauses(to) capture(ByRef) -> memref<?x?xf64>
  %b_map = omp.map.info var_ptr(%b : memref<?x?xf64>, f64) map_clauses(to) capture(ByRef) -> memref<?x?xf64>
  %c_map = omp.map.info var_ptr(%c : memref<?x?xf64>, f64) map_clauses(from) capture(ByRef) -> memref<?x?xf64>
  omp.target host_eval(%c0 -> %first, %n -> %end, %c1 -> %step : index, index, index)
      map_entries(%a_map -> %da, %b_map -> %db, %c_map -> %dc
                  : memref<?x?xf64>, memref<?x?xf64>, memref<?x?xf64>) {
    omp.teams { omp.parallel { omp.distribute { omp.wsloop {
      omp.loop_nest (%j, %i) : index = (%first, %first) to (%end, %end) step (%step, %step) collapse(2) {
        %k0 = arith.constant 0 : index
        %k1 = arith.constant 1 : index
        %zero = arith.constant 0.0 : f64
        %depth = memref.dim %da, %k0 : memref<?x?xf64>
        %total = scf.for %k = %k0 to %depth step %k1 iter_args(%sofar = %zero) -> f64 {
          %x = memref.load %da[%k, %i] : memref<?x?xf64>
          %y = memref.load %db[%j, %k] : memref<?x?xf64>
          %product = arith.mulf %x, %y fastmath<contract> : f64
          %sum = arith.addf %sofar, %product fastmath<contract> : f64
          scf.yield %sum : f64
        }
        memref.store %total, %dc[%j, %i] : memref<?x?xf64>
        omp.yield
      }
    } {omp.composite} } {omp.composite} omp.terminator } {omp.composite} omp.terminator }
    omp.terminator
  }
  return
}
