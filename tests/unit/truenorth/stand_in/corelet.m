% Stands in for the base class of IBM's corelets, and records what a corelet asks for.
classdef corelet < handle
  properties
    name = '';
    neuron = [];
    core = [];
    inputs = struct('wireTgtCores', {});
    outputs = struct('wireSrcCores', {});
  end

  methods
    function addNeuronTypes(obj, count, kind)
      assert(strcmp(kind, 'linear'));
      obj.neuron = struct('nID', num2cell(1:count));
    end

    function addCores(obj, count)
      global built;
      built = repmat(struct('w', [], 'g', [], 'types', [], 'core', nan(1, 256), ...
                            'axon', ones(1, 256), 'delay', ones(1, 256)), 1, count);
      for c = count:-1:1
        % Ids are not indices in IBM's environment either.
        cores(c).coreID = 1000 + c;
        cores(c).setW_ij = @(w) remember(c, 'w', 1:256 * 256, double(w(:)));
        cores(c).setAllG_i = @(g) remember(c, 'g', 1:256, g);
        cores(c).setAllNeurons = @(types) remember(c, 'types', 1:256, types);
        cores(c).setDest = @(n, ids, axons) remember(c, 'core', n, ids - 1001, 'axon', axons);
        cores(c).setDisconnected = @(n) remember(c, 'core', n, -1);
        cores(c).setDestDelay = @(n, delays) remember(c, 'delay', n, delays);
      end
      obj.core = cores;
    end
  end
end
