% Prints each core that a corelet built, the core and axon of each input pin, and the name
% of its first output.
function describe(obj)
  global built inputPins;
  assert(obj.verifyThis(0));
  for core = built
    assert(~any(isnan(core.core)));
    w = reshape(core.w, 256, 256);
    printf('%s\n', char(core.g + '0'));
    for n = find(core.types)
      t = obj.neuron(core.types(n));
      printf('%d ', t.sigma .* t.S, t.sigma_l * t.lmda + 0, t.alpha, t.beta, t.gamma, t.kappa, ...
             t.epsilon, t.c_lambda, t.TM, t.V, core.core(n), core.axon(n) - 1, core.delay(n));
      printf(':%s\n', deblank(sprintf(' %d', find(w(:, n)) - 1)));
    end
  end
  printf('%d %d\n', inputPins);
  printf('%s\n', obj.outputNames{1});
end
