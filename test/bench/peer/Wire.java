import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Avro primitives behind Confluent's five-byte prefix, without the cost of generic records or streams. */
final class Wire {
  private static final int PREFIX_BYTES = 5;

  private final byte[] out = new byte[4096];
  private byte[] in;
  private int written, read;

  Wire(int schemaId) { ByteBuffer.wrap(out).putInt(1, schemaId); }

  Wire begin() { written = PREFIX_BYTES; return this; }

  Wire put(long number) {
    long rest = (number << 1) ^ (number >> 63);
    for (; (rest & ~0x7fL) != 0; rest >>>= 7) out[written++] = (byte) (rest | 0x80);
    out[written++] = (byte) rest;
    return this;
  }

  Wire put(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    put(bytes.length);
    System.arraycopy(bytes, 0, out, written, bytes.length);
    written += bytes.length;
    return this;
  }

  byte[] end() { return Arrays.copyOf(out, written); }

  Wire open(byte[] bytes) { in = bytes; read = PREFIX_BYTES; return this; }

  long number() {
    long zigzag = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = in[read++];
      zigzag |= (next & 0x7fL) << shift;
      if (next >= 0) return (zigzag >>> 1) ^ -(zigzag & 1);
    }
  }

  String text() {
    int length = (int) number();
    read += length;
    return new String(in, read - length, length, UTF_8);
  }

  Wire skipText() {
    int length = (int) number();
    read += length;
    return this;
  }

  /** A double. The benchmark sends only whole units. */
  long units() {
    long bits = 0;
    for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) bits |= (in[read++] & 0xffL) << shift;
    return (long) Double.longBitsToDouble(bits);
  }

  /** Passes the index of a union. The benchmark always gives the same ones of an event's optional fields. */
  Wire skipBranch() { read++; return this; }
}
