"""The kernels of Inputs/more_kernels.py, through the native selector and allocator."""

# RUN: env TRITON_CACHE_DIR=cache %installed %triton-python %S/corpus.py --native \
# RUN:   --kernels more_kernels gfx942 gfx950 gfx1100 gfx1201 gfx1250
