# Eigen is missing, or does not fit the compiler or the framework.

- id: eigen-missing
  cause: eigen-incompatible
  rank: 78
  match: |
    \beigen3?/[\w/.]+.?:? (?:no such file|file not found)
    cannot open (?:include|source) file:? .(?:[\w/]*/)?eigen3?/
    could not find (?:a (?:package )?configuration file (?:provided by|for package) .)?eigen
    by not providing .findeigen
    EIGEN3?_INCLUDE_DIRS?.*(?:notfound|not (?:set|found|defined))
    \beigen3? (?:version [\d.]+ found.*but at least|(?:was |library )?not found|could not be found)
    (?:no package|package) .eigen3.,? (?:not )?found
    signature_of_eigen3_matrix_library
    cmake error at \S*eigen\w*\.cmake
    (?:could not|cannot|can.t|unable to|failed to) (?:find|locate) eigen
    \beigen3? (?:version )?[\d.]* ?(?:or (?:later|newer|higher) )?is required
    (?:requires|needs) (?:at least )?eigen
    fatal error(?:\x20C1083)?:.*\beigen3?/\w+
    links to target .Eigen3::Eigen. but the target was not found
  unless: |
    ^--
  hedges: |
    {statement}|^(?:eigen.*required)\W+found
  cleared_by: [built]
  fix: >-
    If the project brings its own Eigen, run: git submodule update --init --recursive. Otherwise run: apt install
    libeigen3-dev, and add /usr/include/eigen3 to CPATH; or point EIGEN3_INCLUDE_DIR at the version that the project names.

- id: cmake-found-no-eigen
  cause: eigen-incompatible
  rank: 41
  weight: hint
  confirmed_by: [cmake-error]
  cleared_by: [built, did-without]
  match: |
    -- (?:could not find eigen|eigen3? version [\d.]+ found.*but at least)

- id: eigen-does-not-compile
  cause: eigen-incompatible
  rank: 68
  not_with: [disk-full]
  match: |
    [/\\]eigen[/\\](?:src|cxx11|core|dense|sparse|geometry)[\w/\\.+-]*(?:\(\d+(?:,\d+)?\)|(?::\d+)+)\W*(?:fatal |catastrophic )?error
    identifier .?std::round.? is undefined in device code
    error.*Eigen::(?:Cuda|Gpu)StreamDevice
    error.*(?:CudaStreamDevice|EIGEN_[A-Z_]+).? (?:was not declared|does not name|is undefined|in namespace)
    error.*(?:is not a member of|in namespace|namespace) .Eigen(?:::\w+)?['"]
    eigen.*math_functions\.hpp. no such file
    eigen.*note. in expansion of macro .__CUDACC_VER__
    /(?:dynet|tensorflow)/.*: error:.*Eigen::
    in namespace .Eigen(?:::\w+)?. does not name|eigen\w*\.h\w*(?::\d+)+. error. wrong number of template
    (?:is not a member of|is not a class template|has no member named).*Eigen::(?:internal|half|numext|Tensor)
    #error.*eigen.*(?:version|\d\.\d|requires|too old|not supported)|#error.*(?:requires|needs).*eigen
    error. .Eigen::\w+. {undeclared}
    error. .(?:class|const class) Eigen::.*has no member named .(?:reshaped|begin|end|c?begin)\b
    error\t.*[/\\]eigen[/\\]src[/\\]
    error.*Eigen::(?:IndexedView|internal::SingleRange)|error.*valid_indexed_view_overload
  unless: |
    static.assert
    YOU_M
  fix: >-
    This Eigen does not fit the compiler or the framework. Use the snapshot that the framework
    names. For DyNet on CUDA 11 or later no release fits as it is: 3.3 fails in device code, and
    3.4 calls CudaStreamDevice GpuStreamDevice. knowngood's dynet images build with a patched 3.4.

- id: dynet-does-not-fit-eigen
  cause: eigen-incompatible
  rank: 25
  weight: hint
  confirmed_by: [dynet-build-failed]
  match: |
    dynet/[\w.-]+:\d+:\d+: note:.*Eigen::
    /eigen/(?:src|cxx11)/.*(?:static.assert|required from)
