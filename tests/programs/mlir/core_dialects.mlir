// The core dialects inside a target region, each checked against its exact result.
// Fails with the number of the first check below that is wrong.

func.func private @check(%status: memref<i32>, %number: i32, %got: f64, %wanted: f64) {
  %zero = arith.constant 0 : i32
  %tolerance = arith.constant 1.0e-14 : f64
  %ratio = arith.divf %got, %wanted : f64
  %one = arith.constant 1.0 : f64
  %difference = arith.subf %ratio, %one : f64
  %error = math.absf %difference : f64
  %wrong = arith.cmpf ugt, %error, %tolerance : f64
  %before = memref.load %status[] : memref<i32>
  %first = arith.cmpi eq, %before, %zero : i32
  %report = arith.andi %wrong, %first : i1
  scf.if %report {
    omp.atomic.write %status = %number : memref<i32>, i32
  }
  return
}

omp.declare_reduction @add : f64 init {
^bb0(%mold: f64):
  %zero = arith.constant 0.0 : f64
  omp.yield(%zero : f64)
} combiner {
^bb0(%left: f64, %right: f64):
  %both = arith.addf %left, %right : f64
  omp.yield(%both : f64)
}

// `two` is 2, which the compiler must not know.
func.func private @checkAll(%status: memref<i32>, %two: f64) {
  %c0 = index.constant 0
  %c1 = index.constant 1
  %c4 = index.constant 4
  %n1 = arith.constant 1 : i32
  %n2 = arith.constant 2 : i32
  %n3 = arith.constant 3 : i32
  %n4 = arith.constant 4 : i32
  %n5 = arith.constant 5 : i32
  %n6 = arith.constant 6 : i32
  %n7 = arith.constant 7 : i32
  %n8 = arith.constant 8 : i32

  // 1: expm1 keeps its digits near zero.
  %scale = arith.constant 1.0e-20 : f64
  %tiny = arith.mulf %two, %scale : f64
  %expm1 = math.expm1 %tiny : f64
  func.call @check(%status, %n1, %expm1, %tiny) : (memref<i32>, i32, f64, f64) -> ()

  // 2: an integer power, and a function without an intrinsic.
  %base = arith.fptosi %two : f64 to i32
  %power = math.ipowi %base, %n3 : i32
  %eight = arith.sitofp %power : i32 to f64
  %root = math.cbrt %eight : f64
  func.call @check(%status, %n2, %root, %two) : (memref<i32>, i32, f64, f64) -> ()

  // 3: |(2 + 2i)^2| = 8.
  %z = complex.create %two, %two : complex<f64>
  %square = complex.mul %z, %z : complex<f64>
  %modulus = complex.abs %square : complex<f64>
  func.call @check(%status, %n3, %modulus, %eight) : (memref<i32>, i32, f64, f64) -> ()

  // 4: a row written as a vector, copied to a column and read back with a stride.
  %matrix = memref.alloca() : memref<4x4xf64>
  %other = memref.alloca() : memref<4x4xf64>
  %twos = vector.broadcast %two : f64 to vector<4xf64>
  vector.transfer_write %twos, %matrix[%c1, %c0] : vector<4xf64>, memref<4x4xf64>
  %row = memref.subview %matrix[1, 0] [1, 4] [1, 1] : memref<4x4xf64> to memref<4xf64, strided<[1], offset: 4>>
  %column = memref.subview %other[0, 2] [4, 1] [1, 1] : memref<4x4xf64> to memref<4xf64, strided<[4], offset: 2>>
  memref.copy %row, %column : memref<4xf64, strided<[1], offset: 4>> to memref<4xf64, strided<[4], offset: 2>>
  %read = vector.transfer_read %column[%c0], %scale : memref<4xf64, strided<[4], offset: 2>>, vector<4xf64>
  %total = vector.reduction <add>, %read : vector<4xf64> into f64
  func.call @check(%status, %n4, %total, %eight) : (memref<i32>, i32, f64, f64) -> ()

  // 5: a combiner with no known identity, which must not see a made-up one.
  %least = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%eight) -> f64 {
    %element = memref.load %column[%i] : memref<4xf64, strided<[4], offset: 2>>
    scf.reduce(%element : f64) {
    ^bb0(%left: f64, %right: f64):
      %less = arith.cmpf olt, %left, %right : f64
      %smaller = scf.if %less -> f64 {
        scf.yield %left : f64
      } else {
        scf.yield %right : f64
      }
      scf.reduce.return %smaller : f64
    }
  }
  func.call @check(%status, %n5, %least, %two) : (memref<i32>, i32, f64, f64) -> ()

  // 6: a reduction of complex numbers: (2 + 2i)^5 = -128 - 128i.
  %fifth = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%z) -> complex<f64> {
    scf.reduce(%z : complex<f64>) {
    ^bb0(%left: complex<f64>, %right: complex<f64>):
      %product = complex.mul %left, %right : complex<f64>
      scf.reduce.return %product : complex<f64>
    }
  }
  %imaginary = complex.im %fifth : complex<f64>
  %wanted = arith.constant -128.0 : f64
  func.call @check(%status, %n6, %imaginary, %wanted) : (memref<i32>, i32, f64, f64) -> ()

  // 7: a memref as a reduction variable.
  %cell = memref.alloca() : memref<f64>
  %zero = arith.subf %two, %two : f64
  memref.store %zero, %cell[] : memref<f64>
  omp.parallel {
    omp.wsloop reduction(@add %cell -> %mine : memref<f64>) {
      omp.loop_nest (%i) : index = (%c0) to (%c4) step (%c1) {
        %old = memref.load %mine[] : memref<f64>
        %new = arith.addf %old, %two : f64
        memref.store %new, %mine[] : memref<f64>
        omp.yield
      }
    }
    omp.terminator
  }
  %reduced = memref.load %cell[] : memref<f64>
  func.call @check(%status, %n7, %reduced, %eight) : (memref<i32>, i32, f64, f64) -> ()

  // 8: scf.forall, with an affine loop in it.
  scf.forall (%i) in (4) {
    affine.for %j = 0 to 4 {
      memref.store %eight, %matrix[%i, %j] : memref<4x4xf64>
    }
  }
  %corner = affine.load %matrix[3, 3] : memref<4x4xf64>
  func.call @check(%status, %n8, %corner, %eight) : (memref<i32>, i32, f64, f64) -> ()
  return
}

func.func @main() -> i32 {
  %zero = arith.constant 0 : i32
  %two = arith.constant 2.0 : f64
  %status = memref.alloca() : memref<i32>
  %input = memref.alloca() : memref<f64>
  memref.store %zero, %status[] : memref<i32>
  memref.store %two, %input[] : memref<f64>
  func.call @checkAll(%status, %two) : (memref<i32>, f64) -> ()
  %statusMap = omp.map.info var_ptr(%status : memref<i32>, i32) map_clauses(tofrom) capture(ByRef) -> memref<i32>
  %inputMap = omp.map.info var_ptr(%input : memref<f64>, f64) map_clauses(to) capture(ByRef) -> memref<f64>
  omp.target map_entries(%statusMap -> %s, %inputMap -> %x : memref<i32>, memref<f64>) {
    %value = memref.load %x[] : memref<f64>
    func.call @checkAll(%s, %value) : (memref<i32>, f64) -> ()
    omp.terminator
  }
  %result = memref.load %status[] : memref<i32>
  return %result : i32
}
