// A float is printed so that it is read back with the same bits.
// RUN: gcn-opt %s | gcn-opt | FileCheck %s
gcn.kernel @floats(%x: !gcn.reg<sreg_64> by_value) {
  // CHECK: gcn.v_mul_f64_e64 4294967296.0,
  %whole = gcn.v_mul_f64_e64 0x41F0000000000000, %x : !gcn.reg<vreg_64>
  // CHECK: gcn.v_mul_f64_e64 1.0e+20,
  %large = gcn.v_mul_f64_e64 0x4415AF1D78B58C40, %x : !gcn.reg<vreg_64>
  // CHECK: gcn.v_mul_f64_e64 0.1,
  %small = gcn.v_mul_f64_e64 0x3FB999999999999A, %x : !gcn.reg<vreg_64>
  gcn.s_endpgm
}
