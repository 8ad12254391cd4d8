find_package(hwy REQUIRED CONFIG)
find_package(RapidJSON REQUIRED)

spk_library(spk_loihi
  FOLDERS .
  PUBLIC spk_mapping spk_engine
  PRIVATE hwy::hwy nlohmann_json::nlohmann_json spk_readers)

spk_embed(spk_loihi loihi1.json)
