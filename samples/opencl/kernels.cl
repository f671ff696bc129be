// Three everyday OpenCL kernels. host.hip runs and checks them.

#define TILE 16

kernel void saxpy(float A, global const float *X, global float *Y, int Count) {
  const int I = get_global_id(0);
  if (I < Count)
    Y[I] += A * X[I];
}

kernel void transpose(global const float *In, global float *Out, int Width,
                      int Height) {
  local float Tile[TILE][TILE + 1];
  const int X = get_local_id(0), Y = get_local_id(1);
  const int Left = get_group_id(0) * TILE, Top = get_group_id(1) * TILE;
  if (Left + X < Width && Top + Y < Height)
    Tile[Y][X] = In[(Top + Y) * Width + Left + X];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (Top + X < Height && Left + Y < Width)
    Out[(Left + Y) * Height + Top + X] = Tile[X][Y];
}

// The strength of the edge at each inner pixel.
kernel void sobel(global const float *In, global float *Out, uint Width,
                  uint Height) {
  const uint X = get_global_id(0), Y = get_global_id(1);
  if (X < 1 || Y < 1 || X >= Width - 1 || Y >= Height - 1)
    return;
  global const float *Above = In + (Y - 1) * Width, *Row = In + Y * Width,
                     *Below = In + (Y + 1) * Width;
  const float Across = Above[X + 1] - Above[X - 1] +
                       2 * (Row[X + 1] - Row[X - 1]) + Below[X + 1] -
                       Below[X - 1];
  const float Down = Below[X - 1] - Above[X - 1] + 2 * (Below[X] - Above[X]) +
                     Below[X + 1] - Above[X + 1];
  Out[Y * Width + X] = hypot(Across, Down);
}
