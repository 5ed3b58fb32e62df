import org.apache.kafka.streams.processor.api.*;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;

/** Drops repeated order events, and sends each line to its SKU. It keeps the lines, because a shipment need not name them. */
final class Orders implements Processor<String, byte[], String, byte[]> {
  /** All that is kept of an order once it has shipped. */
  private static final byte[] SHIPPED = {};

  private final Wire wire = new Wire(0);
  private ProcessorContext<String, byte[]> context;
  private KeyValueStore<String, byte[]> orders;

  public void init(ProcessorContext<String, byte[]> context) {
    this.context = context;
    orders = context.getStateStore("orders");
  }

  public void process(Record<String, byte[]> record) {
    boolean placed = wire.open(record.value()).text().equals("placed");
    String channel = wire.text(), orderId = wire.text();
    long at = wire.number();
    byte[] lines = placed ? linesOfEvent() : orders.get(record.key());
    if (placed ? orders.putIfAbsent(record.key(), lines) != null : lines == null || lines.length == 0) return;
    if (!placed) orders.put(record.key(), SHIPPED);

    for (long line = 1, count = wire.open(lines).number(); line <= count; line++) {
      String sku = wire.text();
      byte[] value = wire.begin().put(channel).put(orderId).put(line).put(wire.number()).put(at).end();
      value[0] = placed ? Ledger.RESERVE : Ledger.SHIP;
      context.forward(new Record<>(sku, value, record.timestamp()));
    }
  }

  private byte[] linesOfEvent() {
    long count = wire.skipBranch().number();
    wire.begin().put(count);
    for (; count > 0; count--) {
      wire.put(wire.skipBranch().skipBranch().text()).put(wire.units());
      wire.skipBranch();
    }
    return wire.end();
  }
}
