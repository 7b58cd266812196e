# The CUDA device, as a second addon and as a program that checks and times it. Without TEMPERKIT_CUDA it is emulated.
file(GLOB CUDA_SOURCES CONFIGURE_DEPENDS cpp/cuda/*.cu)

if(TEMPERKIT_CUDA)
  # Machine code for A100 and H100, and PTX, which the driver compiles for whatever is newer.
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES 80-real 90)
  endif()
  set(CMAKE_CUDA_STANDARD 17)
  set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
  enable_language(CUDA)
  # NVIDIA's PyPI packages have only the numbered file, which FindCUDAToolkit does not look for.
  find_library(CUBLAS NAMES cublas libcublas.so.13 libcublas.so.12 REQUIRED
    HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} ${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT}/lib)

  add_library(gpu STATIC ${CUDA_SOURCES})
  # Bit equality needs a multiply and an add fused only where the source says so.
  target_compile_options(gpu PRIVATE -O3 --fmad=false --extended-lambda --expt-relaxed-constexpr
    -Xcompiler=-Wall,-Wextra -Xptxas=--warn-on-spills)
  # These must also keep every array in registers.
  file(GLOB HOT_SOURCES cpp/cuda/attention*.cu cpp/cuda/product*.cu cpp/cuda/experts.cu cpp/cuda/linear.cu
    cpp/cuda/sampling.cu)
  set_source_files_properties(${HOT_SOURCES} PROPERTIES COMPILE_OPTIONS -Xptxas=--warn-on-local-memory-usage)
  if("$ENV{TEMPERKIT_WERROR}" STREQUAL "1")
    target_compile_options(gpu PRIVATE --Werror=all-warnings -Xptxas=--warning-as-error -Xcompiler=-Werror)
  endif()
  target_link_libraries(gpu PUBLIC portable ${CUBLAS})
else()
  file(GLOB EMULATION_SOURCES CONFIGURE_DEPENDS cpp/cuda/emulation/*.cc)
  add_library(gpu STATIC ${CUDA_SOURCES} ${EMULATION_SOURCES})
  set_source_files_properties(${CUDA_SOURCES} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS "-xc++;-O1;-Wno-unknown-pragmas")
  set_source_files_properties(cpp/cuda/emulation/blocks.cc PROPERTIES
    COMPILE_OPTIONS "-O2;-fno-sanitize=all;-fcf-protection=none")
  target_include_directories(gpu PRIVATE cpp/cuda/emulation)
  target_compile_definitions(gpu PUBLIC TEMPERKIT_EMULATED)
  # A GPU faults on a misaligned load, where a processor only slows down.
  target_compile_options(gpu PRIVATE -fsanitize=alignment -fsanitize-undefined-trap-on-error)
  target_link_libraries(gpu PUBLIC portable)
endif()

add_addon(temperkit-cuda cpp/binding/cuda_addon.cc gpu)
add_executable(temperkit-cuda-check cpp/check/main.cc ${CASE_SOURCES})
target_link_libraries(temperkit-cuda-check PRIVATE gpu)
