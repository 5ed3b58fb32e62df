import java.util.*;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.*;
import org.apache.kafka.streams.processor.api.*;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.*;

/**
 * Counts and increments on Kafka Streams, exactly once. It re-keys by SKU, drops repeats and stale counts, and writes
 * a ledger entry and each channel's figure. It reads and writes the same Avro as Stockline.
 */
public class Peer {
  static final String PREFIX = System.getProperty("prefix");
  static final int SCHEMA_ID = Integer.getInteger("schemaId");
  static final String[] CHANNELS = System.getProperty("channels").split(",");

  static final class Position { long onHand, countedAt, updatedAt; }

  /** Re-keys by SKU. A count goes on as an increment with an empty event id. */
  static final class Rekey extends ContextualProcessor<byte[], byte[], String, byte[]> {
    final Wire wire = new Wire(SCHEMA_ID);
    final boolean counts;

    Rekey(boolean counts) { this.counts = counts; }

    public void process(Record<byte[], byte[]> record) {
      wire.open(record.value());
      String id = counts ? "" : wire.text(), sku = wire.text();
      byte[] value = record.value();
      if (counts) {
        wire.begin().put(id).put(sku).put(wire.text()).put(0);
        value = wire.put(wire.skipBranch().skipBranch().number()).put(wire.number()).end();
      }
      context().forward(new Record<>(sku, value, record.timestamp()));
    }
  }

  static final class Ledger implements Processor<String, byte[], String, byte[]> {
    final Wire wire = new Wire(SCHEMA_ID);
    ProcessorContext<String, byte[]> context;
    KeyValueStore<String, byte[]> skus, seen;

    public void init(ProcessorContext<String, byte[]> context) {
      this.context = context;
      skus = context.getStateStore("skus");
      seen = context.getStateStore("seen");
    }

    public void process(Record<String, byte[]> record) {
      wire.open(record.value());
      String id = wire.text(), sku = wire.text(), warehouse = wire.text();
      long quantity = wire.skipBranch().number(), at = wire.number(), available = 0, version = 0;
      boolean isCount = id.isEmpty();
      if (!isCount && seen.putIfAbsent(id, wire.begin().put(quantity).put(at).end()) != null) return;

      Map<String, Position> positions = new HashMap<>(4);
      byte[] row = skus.get(sku);
      if (row != null) {
        available = wire.open(row).number();
        version = wire.number();
        for (long left = wire.number(); left > 0; left--) {
          Position stored = new Position();
          positions.put(wire.text(), stored);
          stored.onHand = wire.number();
          stored.countedAt = wire.number();
          stored.updatedAt = wire.number();
        }
      }

      Position position = positions.computeIfAbsent(warehouse, name -> new Position());
      if (isCount ? at < position.updatedAt : at <= position.countedAt) return;
      long change = isCount ? quantity - position.onHand : quantity, total = 0;
      if (isCount) position.countedAt = at;
      position.onHand += change;
      position.updatedAt = Math.max(position.updatedAt, at);
      for (Position each : positions.values()) total += each.onHand;
      long delta = Math.max(0, total) - available;
      available += delta;
      if (delta != 0) version++;

      wire.begin().put(available).put(version).put(positions.size());
      positions.forEach((name, each) -> wire.put(name).put(each.onHand).put(each.countedAt).put(each.updatedAt));
      skus.put(sku, wire.end());
      if (change != 0) send(record, "changes", wire.begin().put(id).put(sku).put(warehouse).put(change).put(at));
      if (delta == 0) return;
      for (String channel : CHANNELS) {
        send(record, channel, wire.begin().put(sku).put(channel).put(delta).put(available).put(version).put(at));
      }
    }

    void send(Record<String, byte[]> cause, String sink, Wire value) {
      context.forward(cause.withValue(value.end()), sink);
    }
  }

  static Topology topology() {
    var text = Serdes.String();
    var bytes = Serdes.ByteArray();
    var skus = Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore("skus"), text, bytes).withCachingEnabled();
    var seen = Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore("seen"), text, bytes);
    Topology topology = new Topology()
        .addSource("counts", bytes.deserializer(), bytes.deserializer(), PREFIX + "stock.snapshots")
        .addSource("increments", bytes.deserializer(), bytes.deserializer(), PREFIX + "stock.increments")
        .addProcessor("rekey-counts", () -> new Rekey(true), "counts")
        .addProcessor("rekey-increments", () -> new Rekey(false), "increments")
        .addSink("to-ledger", PREFIX + "by-sku", text.serializer(), bytes.serializer(), "rekey-counts", "rekey-increments")
        .addSource("by-sku", text.deserializer(), bytes.deserializer(), PREFIX + "by-sku")
        .addProcessor("ledger", Ledger::new, "by-sku")
        .addStateStore(skus, "ledger")
        .addStateStore(seen, "ledger")
        .addSink("changes", PREFIX + "ledger.changes", text.serializer(), bytes.serializer(), "ledger");
    for (String channel : CHANNELS) {
      topology.addSink(channel, PREFIX + "availability." + channel, text.serializer(), bytes.serializer(), "ledger");
    }
    return topology;
  }

  public static void main(String[] arguments) {
    int commitMs = Integer.getInteger("commitMs");
    Properties settings = new Properties();
    settings.putAll(Map.of(
        "application.id", PREFIX + "peer",
        "bootstrap.servers", System.getProperty("brokers"),
        "processing.guarantee", "exactly_once_v2",
        "state.dir", System.getProperty("stateDir"),
        "num.stream.threads", System.getProperty("threads"),
        "commit.interval.ms", "" + commitMs,
        "poll.ms", "" + Math.min(100, commitMs),
        "producer.batch.size", "131072",
        // The default is too little for an open batch in every partition, once there are 48 in each topic.
        "producer.buffer.memory", "134217728",
        "statestore.cache.max.bytes", "67108864"));
    KafkaStreams streams = new KafkaStreams(topology(), settings);
    streams.setUncaughtExceptionHandler(error -> {
      error.printStackTrace();
      Runtime.getRuntime().halt(1);
      return null;
    });
    streams.start();
  }
}
