spk_unit_tests(loihi_tests spk_loihi spk_sim nlohmann_json::nlohmann_json)
