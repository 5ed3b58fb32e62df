import java.util.*;
import org.apache.kafka.streams.processor.api.*;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * Books one SKU's events. It drops repeats and stale counts, and writes a ledger entry, each channel's figure and each
 * order line's outcome. An outcome goes out from here, which spares it the way back through its order.
 */
final class Ledger implements Processor<String, byte[], String, byte[]> {
  /** A message's first byte. */
  static final byte INCREMENT = 0, COUNT = 1, RESERVE = 2, SHIP = 3;
  private static final int NULL = 0, PRESENT = 1;

  private static final class Position { long onHand, reserved, countedAt, updatedAt; }

  private final Wire wire = new Wire(Integer.getInteger("availabilitySchema"));
  private final Wire outcome = new Wire(Integer.getInteger("outcomeSchema"));
  private final Map<String, Position> positions = new HashMap<>(4);
  private ProcessorContext<String, byte[]> context;
  private KeyValueStore<String, byte[]> skus, seen, reservations;
  private Record<String, byte[]> record;
  private long available, version;

  public void init(ProcessorContext<String, byte[]> context) {
    this.context = context;
    skus = context.getStateStore("skus");
    seen = context.getStateStore("seen");
    reservations = context.getStateStore("reservations");
  }

  public void process(Record<String, byte[]> record) {
    this.record = record;
    byte kind = record.value()[0];
    wire.open(record.value());
    if (kind == COUNT) count();
    else if (kind == INCREMENT) increment();
    else if (kind == RESERVE) reserve(wire.text(), wire.text(), wire.number(), wire.number(), wire.number());
    else ship(wire.text() + "/" + wire.text() + "/" + wire.number(), wire.number(), wire.number());
  }

  private void count() {
    String warehouse = wire.skipText().text();
    long quantity = wire.skipBranch().skipBranch().units(), at = wire.number();
    Position position = load().computeIfAbsent(warehouse, name -> new Position());
    if (at < position.updatedAt) return;
    position.countedAt = at;
    move("", warehouse, position, quantity - position.onHand, at);
  }

  private void increment() {
    String id = wire.text(), warehouse = wire.skipText().text();
    long delta = wire.skipBranch().units(), at = wire.number();
    if (seen.putIfAbsent(id, wire.begin().put(delta).put(at).end()) != null) return;
    Position position = load().computeIfAbsent(warehouse, name -> new Position());
    if (at > position.countedAt) move(id, warehouse, position, delta, at);
  }

  private void reserve(String channel, String orderId, long line, long units, long at) {
    String order = channel + "/" + orderId, id = order + "/" + line, warehouse = null;
    for (var each : load().entrySet()) {
      if (each.getValue().onHand - each.getValue().reserved >= units) warehouse = each.getKey();
    }
    outcome.begin().put(channel).put(orderId).put(Long.toString(line)).put(record.key()).put(units);
    if (warehouse == null) outcome.put("rejected").put(NULL).put(NULL);
    else {
      if (reservations.putIfAbsent(id, wire.begin().put(warehouse).end()) != null) return;
      positions.get(warehouse).reserved += units;
      enter(id, warehouse, units, at);
      save(at);
      outcome.put("reserved").put(NULL).put(PRESENT).put(1).put(warehouse).put(record.key()).put(units).put(NULL).put(0);
    }
    context.forward(new Record<>(order, outcome.put(NULL).put(NULL).end(), record.timestamp()), "outcomes");
  }

  private void ship(String id, long units, long at) {
    byte[] reservation = reservations.delete(id);
    if (reservation == null) return;
    String warehouse = wire.open(reservation).text();
    Position position = load().get(warehouse);
    position.reserved -= units;
    move(id, warehouse, position, at > position.countedAt ? -units : 0, at);
  }

  private void move(String id, String warehouse, Position position, long change, long at) {
    position.onHand += change;
    position.updatedAt = Math.max(position.updatedAt, at);
    if (change != 0) enter(id, warehouse, change, at);
    save(at);
  }

  private void enter(String id, String warehouse, long units, long at) {
    send("changes", wire.begin().put(record.value()[0]).put(id).put(warehouse).put(units).put(at));
  }

  private Map<String, Position> load() {
    byte[] row = skus.get(record.key());
    positions.clear();
    available = row == null ? 0 : wire.open(row).number();
    version = row == null ? 0 : wire.number();
    for (long left = row == null ? 0 : wire.number(); left > 0; left--) {
      Position stored = new Position();
      positions.put(wire.text(), stored);
      stored.onHand = wire.number();
      stored.reserved = wire.number();
      stored.countedAt = wire.number();
      stored.updatedAt = wire.number();
    }
    return positions;
  }

  private void save(long at) {
    long free = 0;
    for (Position each : positions.values()) free += each.onHand - each.reserved;
    long delta = Math.max(0, free) - available;
    available += delta;
    if (delta != 0) version++;
    wire.begin().put(available).put(version).put(positions.size());
    positions.forEach(
        (name, each) -> wire.put(name).put(each.onHand).put(each.reserved).put(each.countedAt).put(each.updatedAt));
    skus.put(record.key(), wire.end());
    if (delta == 0) return;
    for (String channel : Peer.CHANNELS) {
      send(channel, wire.begin().put(record.key()).put(channel).put(delta).put(available).put(version).put(at).put(NULL));
    }
  }

  private void send(String sink, Wire value) {
    context.forward(record.withValue(value.end()), sink);
  }
}
