% Stands in for IBM's connector. Output pins go to the cores -32, -33 and so on.
function pins = connector(count, side)
  if strcmp(side, 'input')
    pins.wireTgtCores = @(ids, axons) rememberInputs(count, ids - 1001, axons - 1);
  else
    pins.wireSrcCores = @(ids, neurons) arrayfun(@(pin) remember(ids(pin + 1) - 1000, ...
        'core', neurons(pin + 1), -32 - floor(pin / 256), 'axon', mod(pin, 256) + 1), 0:count - 1);
  end
end

function rememberInputs(count, cores, axons)
  global inputPins;
  inputPins = [cores; axons];
  assert(columns(inputPins) == count);
end
