#pragma once

// Everything. With FLO_LINKED defined the jobs come from the compiled library; without it, from the headers.

#include "flo/check_gradient.hpp"
#include "flo/compare.hpp"
#include "flo/custom_flow.hpp"
#include "flo/denoise.hpp"
#include "flo/device/stages.hpp"
#include "flo/devices.hpp"
#include "flo/energies.hpp"
#include "flo/fair.hpp"
#include "flo/flatten.hpp"
#include "flo/flow.hpp"
#include "flo/host/stages.hpp"
#include "flo/inflate.hpp"
#include "flo/inspect.hpp"
#include "flo/io/matrix_market.hpp"
#include "flo/io/mesh_file.hpp"
#include "flo/mesh_stages.hpp"
#include "flo/minimize.hpp"
#include "flo/problem.hpp"
#include "flo/register.hpp"
#include "flo/resample.hpp"
#include "flo/run_job.hpp"
#include "flo/sphere.hpp"
#include "flo/spin.hpp"
#include "flo/types/errors.hpp"
#include "flo/version.hpp"

#ifdef FLO_LINKED
#include "flo/batch.hpp"
#include "flo/cortex.hpp"
#include "flo/file_job.hpp"
#include "flo/io/data_file.hpp"
#include "flo/named_job.hpp"
#include "flo/render.hpp"
#endif
