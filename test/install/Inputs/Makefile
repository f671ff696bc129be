# Uses the root as PyTorch extensions and most Makefiles do.
answer: main.hip scale.hip
	"$$ROCM_PATH/bin/hipcc" --offload-arch=gfx942 -fgpu-rdc $^ -o $@ \
	  -I"$$ROCM_PATH/include" -L"$$ROCM_PATH/lib" -lamdhip64
