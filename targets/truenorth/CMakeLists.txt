find_package(hwy REQUIRED CONFIG)
find_package(RapidJSON REQUIRED)

spk_library(spk_truenorth
  FOLDERS . emulator lowering model
  PUBLIC spk_engine spk_mapping spk_readers
  PRIVATE hwy::hwy nlohmann_json::nlohmann_json)
spk_embed(spk_truenorth corelet_template.m)
