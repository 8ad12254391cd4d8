% Written by spkc. It builds the same cores as model.json.
classdef SpkCorelet < corelet
  properties
    inputNames = {};   % the source neuron of each pin
    outputNames = {};
    coreBricks = {};   % the brick that each core belongs to
  end

  methods
    function obj = SpkCorelet()
      obj.name = 'SpkCorelet';
      model = SpkCorelet.tables();
      obj.inputNames = model.inputNames;
      obj.outputNames = model.outputNames;
      obj.coreBricks = model.bricks;
      obj.setUpNeuronTypes(model.types);
      obj.setUpCores(model);
      obj.setUpConnectors(model.inputs, model.outputs);
      obj.setUndocumented(model);
    end

    function setUpNeuronTypes(obj, types)
      obj.addNeuronTypes(size(types, 1), 'linear');
      for t = 1:size(types, 1)
        obj.neuron(t).sigma = types(t, 1:4);
        obj.neuron(t).S = types(t, 5:8);
        obj.neuron(t).sigma_l = types(t, 9);
        obj.neuron(t).lmda = types(t, 10);
        obj.neuron(t).alpha = types(t, 11);
        obj.neuron(t).beta = types(t, 12);
        obj.neuron(t).gamma = types(t, 13);
      end
    end

    function setUpCores(obj, model)
      obj.addCores(numel(model.neurons));
      for c = 1:numel(model.neurons)
        neurons = model.neurons{c};
        used = size(neurons, 1);
        clear types;
        types(1:256) = obj.neuron(1).nID * 0;
        for n = 1:used
          types(n) = obj.neuron(neurons(n, 1)).nID;
        end
        obj.core(c).setAllNeurons(types);
        obj.core(c).setAllG_i(model.axonTypes{c} - '0');
        obj.core(c).setW_ij(SpkCorelet.crossbar(model.rows{c}));
        wired = find(neurons(:, 2) > 0)';
        if ~isempty(wired)
          obj.core(c).setDest(wired, obj.coreIds(neurons(wired, 2)), neurons(wired, 3)');
        end
        idle = [find(neurons(:, 2) == 0)', used + 1:256];
        if ~isempty(idle)
          obj.core(c).setDisconnected(idle);
        end
      end
    end

    function setUpConnectors(obj, inputs, outputs)
      if ~isempty(inputs)
        obj.inputs(1) = connector(size(inputs, 1), 'input');
        obj.inputs(1).wireTgtCores(obj.coreIds(inputs(:, 1)), inputs(:, 2)');
      end
      if ~isempty(outputs)
        obj.outputs(1) = connector(size(outputs, 1), 'output');
        obj.outputs(1).wireSrcCores(obj.coreIds(outputs(:, 1)), outputs(:, 2)');
      end
    end

    % No public corelet sets these, so their names are guesses from model.json. If IBM's
    % environment spells them otherwise, only this method needs to change.
    function setUndocumented(obj, model)
      for t = 1:size(model.types, 1)
        obj.neuron(t).kappa = model.types(t, 14);
        obj.neuron(t).epsilon = model.types(t, 15);
        obj.neuron(t).c_lambda = model.types(t, 16);
        obj.neuron(t).TM = model.types(t, 17);
        obj.neuron(t).V = model.types(t, 18);
      end
      for c = 1:numel(model.neurons)
        late = find(model.neurons{c}(:, 4) > 1)';
        if ~isempty(late)
          obj.core(c).setDestDelay(late, model.neurons{c}(late, 4)');
        end
      end
    end

    function ids = coreIds(obj, cores)
      for i = numel(cores):-1:1
        ids(i) = obj.core(cores(i)).coreID;
      end
    end

    function dispThis(obj, depth)
      fprintf('Corelet %s: %d cores\n', obj.name, numel(obj.coreBricks));
    end

    function verified = verifyThis(obj, depth)
      verified = numel(obj.core) == numel(obj.coreBricks);
    end
  end

  methods (Static)
    % Axons by neurons, from a row of hexadecimal digits for each axon up to the last in use.
    function w = crossbar(rows)
      w = zeros(256, 256, 'uint8');
      for a = 1:numel(rows)
        if ~isempty(rows{a})
          bits = dec2bin(hex2dec(rows{a}(:)), 4)' - '0';
          w(a, 1:numel(bits)) = bits(:)';
        end
      end
    end

    % types:   sigma (4), S (4), sigma_l, lmda, alpha, beta, gamma, kappa, epsilon, c_lambda, TM, V
    % neurons: type, destination core (0 for none, -1 for a pin), axon, delay
    % inputs:  core, axon
    % outputs: core, neuron
    function m = tables()
      m = struct('neurons', {{}}, 'rows', {{}}, 'axonTypes', {{}}, 'bricks', {{}});
      % TABLES
    end
  end
end
