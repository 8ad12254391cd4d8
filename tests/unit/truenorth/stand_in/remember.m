% Records values for one core, in one field or in two.
function remember(c, field, indices, values, secondField, secondValues)
  global built;
  built(c).(field)(indices) = values;
  if nargin > 4
    built(c).(secondField)(indices) = secondValues;
  end
end
