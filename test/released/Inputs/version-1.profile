wavecc-launch-profile 1
kernel rows
  launches=3 graphs=0 threads=49152 block=256,1,1 grid=64,1,1 arg1=48 arg2@4=-3
  launches=90 graphs=0 threads=983040 block=256,1,1 grid=*,1,1 arg1=48 arg2@4=*
kernel _ZL4idlePi in profiled.hip
end
wavecc-launch-profile 1
kernel rows
  launches=2 graphs=2 threads=10322 block=16,4,1 grid=80,1,1 arg1=7 arg2@4=5
end
