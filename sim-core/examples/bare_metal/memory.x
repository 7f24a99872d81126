/* At the addresses of qemu's mps2-an386 board. The flash is what CI holds the example to: raise it for a build with more features. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 544K
  RAM : ORIGIN = 0x20000000, LENGTH = 512K
}
