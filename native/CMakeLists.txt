cmake_minimum_required(VERSION 3.18)
project(temperkit LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
find_package(Threads REQUIRED)

option(TEMPERKIT_CUDA "Build the CUDA device and its check with nvcc" OFF)
option(TEMPERKIT_EMULATE "Build the CUDA device and its check for the host emulation (GCC on Linux)" OFF)
option(TEMPERKIT_SANITIZE "Check for undefined behaviour and bad accesses, in the arena too (GCC on Linux)" OFF)

# Bit equality needs the compiler to fuse a multiply and an add only where the source says so.
set(host_options -O3 -ffp-contract=off -fno-math-errno -fno-strict-aliasing -Wall -Wextra -Wshadow)
if("$ENV{TEMPERKIT_WERROR}" STREQUAL "1")
  list(APPEND host_options -Werror)
endif()
if(TEMPERKIT_SANITIZE)
  list(APPEND host_options -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=undefined
    --param=asan-instrumentation-with-call-threshold=0)
  add_link_options(-fsanitize=address,undefined)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${host_options}>")

file(GLOB PORTABLE_SOURCES CONFIGURE_DEPENDS cpp/*.cc)
file(GLOB KERNEL_SOURCES CONFIGURE_DEPENDS cpp/cpu/*.cc)
add_library(portable STATIC ${PORTABLE_SOURCES})
target_link_libraries(portable PUBLIC Threads::Threads)

# The kernels are compiled once for each instruction set. dispatch.cc picks one at load time.
function(add_kernels isa)
  add_library(kernels_${isa} OBJECT ${KERNEL_SOURCES})
  target_compile_definitions(kernels_${isa} PRIVATE ISA=${isa})
  target_compile_options(kernels_${isa} PRIVATE ${ARGN})
  target_link_libraries(portable PRIVATE kernels_${isa})
endfunction()

# Ask the compiler, whose target need not be this machine's processor.
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__aarch64__ "" TARGETS_ARM64)
check_cxx_symbol_exists(__x86_64__ "" TARGETS_X86_64)
add_kernels(baseline)
if(TARGETS_ARM64)
  add_kernels(neon -march=armv8.2-a+dotprod)
elseif(TARGETS_X86_64)
  add_kernels(avx2 -mavx2 -mfma)
  add_kernels(avx512 -mavx512f -mavx512dq -mavx512vl -mavx512bw -mavx512vnni -mfma)
endif()

# Under plain CMake there is no Node, and only the checks are built.
function(add_addon name source)
  if(CMAKE_JS_INC)
    add_library(${name} SHARED ${source} ${CMAKE_JS_SRC})
    set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX ".node")
    target_link_libraries(${name} PRIVATE bindings ${ARGN} ${CMAKE_JS_LIB})
  endif()
endfunction()

if(CMAKE_JS_INC)
  file(GLOB BINDING_SOURCES CONFIGURE_DEPENDS cpp/binding/*.cc)
  list(FILTER BINDING_SOURCES EXCLUDE REGEX "_addon\\.cc$")
  add_library(bindings STATIC ${BINDING_SOURCES})
  target_include_directories(bindings SYSTEM PUBLIC ${CMAKE_JS_INC})
  target_compile_definitions(bindings PUBLIC NAPI_CPP_EXCEPTIONS NODE_ADDON_API_CPP_EXCEPTIONS_ALL
    NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
  target_link_libraries(bindings PUBLIC portable)
endif()
add_addon(temperkit cpp/binding/cpu_addon.cc)

file(GLOB CASE_SOURCES CONFIGURE_DEPENDS cpp/check/*.cc)
list(FILTER CASE_SOURCES EXCLUDE REGEX "/(main|across)\\.cc$")
add_executable(temperkit-across EXCLUDE_FROM_ALL cpp/check/across.cc ${CASE_SOURCES})
target_link_libraries(temperkit-across PRIVATE portable)

if(TEMPERKIT_CUDA OR TEMPERKIT_EMULATE)
  include(cuda.cmake)
endif()
