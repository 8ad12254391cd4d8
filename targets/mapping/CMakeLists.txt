find_library(METIS_LIBRARY metis REQUIRED)

spk_library(spk_mapping
  FOLDERS .
  PUBLIC spk_runtime
  PRIVATE spk_readers spk_sim ${METIS_LIBRARY} nlohmann_json::nlohmann_json)
