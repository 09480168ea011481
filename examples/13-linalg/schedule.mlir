// A workgroup computes 32x32 of the result, and each of its four waves 16x16, in steps of 16.
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %function = transform.get_parent_op %matmul {op_name = "func.func"} : (!op) -> !op
    %of_block, %blocks = transform.structured.tile_using_forall %matmul tile_sizes [32, 32]
      (mapping = [#gpu.block<y>, #gpu.block<x>]) : (!op) -> (!op, !op)
    %of_wave, %waves = transform.structured.tile_using_forall %of_block tile_sizes [16, 16]
      (mapping = [#gpu.warp<y>, #gpu.warp<x>]) : (!op) -> (!op, !op)
    %step, %steps = transform.structured.tile_using_for %of_wave tile_sizes [0, 0, 16]
      : (!op) -> (!op, !op)

    %launch = transform.gpu.map_forall_to_blocks %function generate_gpu_launch : (!op) -> !op
    %mapped = transform.gpu.map_nested_forall_to_threads %launch block_dims = [128, 2, 1]
      sync_after_distribute = false warp_size = 64 : (!op) -> !op
    %host = transform.get_parent_op %mapped {op_name = "func.func"} : (!op) -> !op
    %vectorized = transform.structured.vectorize_children_and_apply_patterns %host : (!op) -> !op
    transform.yield
  }
}
