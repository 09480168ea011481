//===- Products.cpp - The matrix instructions under test ------------------===//

#include "Products.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/IR/Intrinsics.h"

using namespace llvm;
using namespace llvm::Intrinsic;
using namespace gcn::fuzz;

using P = Product;

static constexpr unsigned cdna4 = 1 << Target::CDNA4,
                          cdna = 1 << Target::CDNA3 | cdna4,
                          fromCDNA2 = 1 << Target::CDNA2 | cdna,
                          rdna3 = 1 << Target::RDNA3,
                          rdna4 = 1 << Target::RDNA4, rdna = rdna3 | rdna4,
                          gfx1250 = 1 << Target::GFX1250;

// clang-format off
static constexpr Product products[] = {
  {amdgcn_mfma_i32_16x16x32_i8, cdna, P::I8, P::I32, P::I32, 16, 32, 1, "ABC000"},
  {amdgcn_mfma_i32_32x32x16_i8, cdna, P::I8, P::I32, P::I32, 32, 16, 1, "ABC000"},
  {amdgcn_mfma_i32_4x4x4i8, fromCDNA2, P::I8, P::I32, P::I32, 4, 4, 16, "ABC000"},
  {amdgcn_mfma_i32_16x16x4i8, fromCDNA2, P::I8, P::I32, P::I32, 16, 4, 4, "ABC000"},
  {amdgcn_mfma_f32_16x16x4f32, fromCDNA2, P::F32, P::F32, P::F32, 16, 4, 1, "ABC000"},
  {amdgcn_mfma_f32_32x32x2f32, fromCDNA2, P::F32, P::F32, P::F32, 32, 2, 1, "ABC000"},
  {amdgcn_mfma_f32_4x4x1f32, fromCDNA2, P::F32, P::F32, P::F32, 4, 1, 16, "ABC000"},
  {amdgcn_mfma_f32_16x16x1f32, fromCDNA2, P::F32, P::F32, P::F32, 16, 1, 4, "ABC000"},
  {amdgcn_mfma_f32_16x16x16f16, fromCDNA2, P::F16, P::F32, P::F32, 16, 16, 1, "ABC000"},
  {amdgcn_mfma_f32_32x32x8f16, fromCDNA2, P::F16, P::F32, P::F32, 32, 8, 1, "ABC000"},
  {amdgcn_mfma_f32_4x4x4f16, fromCDNA2, P::F16, P::F32, P::F32, 4, 4, 16, "ABC000"},
  {amdgcn_mfma_f32_32x32x4f16, fromCDNA2, P::F16, P::F32, P::F32, 32, 4, 2, "ABC000"},
  {amdgcn_mfma_f32_16x16x16bf16_1k, fromCDNA2, P::BF16, P::F32, P::F32, 16, 16, 1, "ABC000"},
  {amdgcn_mfma_f32_32x32x8bf16_1k, fromCDNA2, P::BF16, P::F32, P::F32, 32, 8, 1, "ABC000"},
  {amdgcn_mfma_f32_16x16x32_fp8_fp8, cdna, P::FP8, P::F32, P::F32, 16, 32, 1, "ABC000"},
  {amdgcn_mfma_f32_32x32x16_bf8_bf8, cdna, P::BF8, P::F32, P::F32, 32, 16, 1, "ABC000"},
  {amdgcn_mfma_f64_16x16x4f64, fromCDNA2, P::F64, P::F64, P::F64, 16, 4, 1, "ABC000"},
  {amdgcn_mfma_f32_16x16x32_f16, cdna4, P::F16, P::F32, P::F32, 16, 32, 1, "ABC000"},
  {amdgcn_mfma_f32_32x32x16_bf16, cdna4, P::BF16, P::F32, P::F32, 32, 16, 1, "ABC000"},
  {amdgcn_mfma_i32_16x16x64_i8, cdna4, P::I8, P::I32, P::I32, 16, 64, 1, "ABC000"},
  {amdgcn_wmma_f32_16x16x16_f16, rdna, P::F16, P::F32, P::F32, 16, 16, 1, "ABC"},
  {amdgcn_wmma_f32_16x16x16_bf16, rdna, P::BF16, P::F32, P::F32, 16, 16, 1, "ABC"},
  {amdgcn_wmma_i32_16x16x16_iu8, rdna, P::I8, P::I32, P::I32, 16, 16, 1, "aAbBC0"},
  {amdgcn_wmma_f16_16x16x16_f16, rdna3, P::F16, P::F16, P::F16, 16, 16, 1, "ABCh"},
  {amdgcn_wmma_bf16_16x16x16_bf16, rdna3, P::BF16, P::BF16, P::BF16, 16, 16, 1, "ABCh"},
  {amdgcn_wmma_f16_16x16x16_f16_tied, rdna3, P::F16, P::F16, P::F16, 16, 16, 1, "ABCh"},
  {amdgcn_wmma_bf16_16x16x16_bf16_tied, rdna3, P::BF16, P::BF16, P::BF16, 16, 16, 1, "ABCh"},
  {amdgcn_wmma_f16_16x16x16_f16, rdna4, P::F16, P::F16, P::F16, 16, 16, 1, "ABC0"},
  {amdgcn_wmma_bf16_16x16x16_bf16, rdna4, P::BF16, P::BF16, P::BF16, 16, 16, 1, "ABC0"},
  {amdgcn_wmma_f32_16x16x16_fp8_fp8, rdna4, P::FP8, P::F32, P::F32, 16, 16, 1, "ABC"},
  {amdgcn_wmma_f32_16x16x16_bf8_bf8, rdna4, P::BF8, P::F32, P::F32, 16, 16, 1, "ABC"},
  {amdgcn_wmma_f32_16x16x4_f32, gfx1250, P::F32, P::F32, P::F32, 16, 4, 1, "aAbBcC00"},
  {amdgcn_wmma_f32_16x16x32_f16, gfx1250, P::F16, P::F32, P::F32, 16, 32, 1, "aAbBcC00"},
  {amdgcn_wmma_f32_16x16x32_bf16, gfx1250, P::BF16, P::F32, P::F32, 16, 32, 1, "aAbBcC00"},
  {amdgcn_wmma_f16_16x16x32_f16, gfx1250, P::F16, P::F16, P::F16, 16, 32, 1, "aAbBcC00"},
  {amdgcn_wmma_bf16_16x16x32_bf16, gfx1250, P::BF16, P::BF16, P::BF16, 16, 32, 1, "aAbBcC00"},
  {amdgcn_wmma_bf16f32_16x16x32_bf16, gfx1250, P::BF16, P::F32, P::BF16, 16, 32, 1, "aAbBcC00"},
  {amdgcn_wmma_f32_16x16x64_fp8_fp8, gfx1250, P::FP8, P::F32, P::F32, 16, 64, 1, "ABcC00"},
  {amdgcn_wmma_f16_16x16x64_bf8_bf8, gfx1250, P::BF8, P::F16, P::F16, 16, 64, 1, "ABcC00"},
  {amdgcn_wmma_f32_16x16x128_bf8_bf8, gfx1250, P::BF8, P::F32, P::F32, 16, 128, 1, "ABcC00"},
  {amdgcn_wmma_i32_16x16x64_iu8, gfx1250, P::I8, P::I32, P::I32, 16, 64, 1, "aAbBC000"},
};
// clang-format on

const fltSemantics *Product::getSemantics(Format format, const Target &target) {
  bool hasOneZero = target.family == Target::CDNA3;
  switch (format) {
  case FP8:
    return hasOneZero ? &APFloat::Float8E4M3FNUZ() : &APFloat::Float8E4M3FN();
  case BF8:
    return hasOneZero ? &APFloat::Float8E5M2FNUZ() : &APFloat::Float8E5M2();
  case F16:
    return &APFloat::IEEEhalf();
  case BF16:
    return &APFloat::BFloat();
  case F32:
    return &APFloat::IEEEsingle();
  case F64:
    return &APFloat::IEEEdouble();
  default:
    return nullptr;
  }
}

unsigned Product::getBits(Format format) {
  constexpr unsigned bits[] = {8, 32, 8, 8, 16, 16, 32, 64};
  return bits[format];
}

bool Product::keepsOtherHalves() const {
  return getBaseName(id).ends_with(".tied");
}

SmallVector<const Product *> gcn::fuzz::getProducts(const Target &target) {
  SmallVector<const Product *> found;
  for (const Product &product : products)
    if (product.families >> target.family & 1)
      found.push_back(&product);
  return found;
}

const Product *gcn::fuzz::findProduct(ID id, const Target &target) {
  if (isTargetIntrinsic(id))
    for (const Product &product : products)
      if (product.id == id && product.families >> target.family & 1)
        return &product;
  return nullptr;
}
