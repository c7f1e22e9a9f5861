function shift:
  ensures larger: \result > x;
