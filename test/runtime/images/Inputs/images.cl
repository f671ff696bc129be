#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define KERNEL(Name, ...) kernel void Name(global float4 *Out, __VA_ARGS__)

KERNEL(writeFloats, write_only image2d_t To) {
  write_imagef(To, (int2)0, (float4)(0.2f, 0.4f, 0.6f, 0.8f));
}

KERNEL(writeIntegers, write_only image2d_t To) {
  write_imagei(To, (int2)0, (int4)(2, 4, 6, 8));
}

KERNEL(writeLargeFloats, write_only image1d_t To) {
  write_imagef(To, 0, (float4)(-3, 3, NAN, 0.5f));
}

KERNEL(writeLargeIntegers, write_only image1d_t To) {
  write_imagei(To, 0, (int4)(-300, 300, -1, 5));
}

float4 describe(read_only image2d_t Image) {
  return (float4)(get_image_channel_order(Image),
                  get_image_channel_data_type(Image), get_image_width(Image),
                  get_image_height(Image));
}

KERNEL(readFloats, read_only image2d_t From) {
  Out[0] = read_imagef(From, (int2)0);
  Out[1] = convert_float4(read_imageh(From, (int2)(1, 0)));
  Out[2] = describe(From);
}

KERNEL(readIntegers, read_only image2d_t From) {
  Out[0] = convert_float4(read_imagei(From, (int2)0));
  Out[1] = convert_float4(read_imagei(From, (int2)(1, 0)));
  Out[2] = describe(From);
}

KERNEL(sample, read_only image2d_t From, sampler_t Given) {
  const sampler_t Blends = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
  const sampler_t HasBorder = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
  const sampler_t Repeats =
      CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
  Out[0] = read_imagef(From, Given, (float2)(-0.625f, 0.375f));
  Out[1] = read_imagef(From, Blends, (float2)(1, 1));
  Out[2] = read_imagef(From, HasBorder, (int2)(2, 0));
  Out[3] = read_imagef(From, Repeats, (float2)(1.5f, -0.75f));
}

KERNEL(copyLayer, read_only image2d_array_t From, write_only image3d_t To) {
  write_imagef(To, (int4)(1, 2, 3, 0), read_imagef(From, (int4)(0, 1, 1, 0)));
  Out[0] = (float4)(get_image_array_size(From),
                    convert_float3(get_image_dim(To).xyz));
}

KERNEL(copyTexels, read_only image1d_buffer_t From,
       write_only image1d_buffer_t To) {
  half4 First = read_imageh(From, 0);
  write_imageh(To, 1, First + First);
  write_imagef(To, 2, (float4)read_imageh(From, 0).x);
}
