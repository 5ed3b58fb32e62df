import java.util.*;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.*;
import org.apache.kafka.streams.processor.api.*;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.*;

/** Counts, increments and orders on Kafka Streams, exactly once. It reads and writes the same Avro as Stockline. */
public class Peer {
  static final String PREFIX = System.getProperty("prefix");
  static final String[] CHANNELS = System.getProperty("channels").split(",");

  /** Re-keys a count or an increment by SKU. Its bytes go on as they are, with its kind in the first. */
  static final class Rekey extends ContextualProcessor<byte[], byte[], String, byte[]> {
    final Wire wire = new Wire(0);
    final byte kind;

    Rekey(byte kind) { this.kind = kind; }

    public void process(Record<byte[], byte[]> record) {
      wire.open(record.value());
      if (kind == Ledger.INCREMENT) wire.skipText();
      record.value()[0] = kind;
      context().forward(record.withKey(wire.text()));
    }
  }

  static StoreBuilder<KeyValueStore<String, byte[]>> store(String name) {
    return Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(name), Serdes.String(), Serdes.ByteArray());
  }

  static Topology topology() {
    var text = Serdes.String();
    var bytes = Serdes.ByteArray();
    Topology topology = new Topology()
        .addSource("counts", bytes.deserializer(), bytes.deserializer(), PREFIX + "stock.snapshots")
        .addSource("increments", bytes.deserializer(), bytes.deserializer(), PREFIX + "stock.increments")
        .addSource("order-events", text.deserializer(), bytes.deserializer(), PREFIX + "orders.events")
        .addProcessor("rekey-counts", () -> new Rekey(Ledger.COUNT), "counts")
        .addProcessor("rekey-increments", () -> new Rekey(Ledger.INCREMENT), "increments")
        .addProcessor("orders", Orders::new, "order-events")
        .addSink("to-ledger", PREFIX + "by-sku", text.serializer(), bytes.serializer(),
            "rekey-counts", "rekey-increments", "orders")
        .addSource("by-sku", text.deserializer(), bytes.deserializer(), PREFIX + "by-sku")
        .addProcessor("ledger", Ledger::new, "by-sku")
        // Only a SKU's row changes often enough to gain from the cache.
        .addStateStore(store("skus").withCachingEnabled(), "ledger")
        .addStateStore(store("seen"), "ledger")
        .addStateStore(store("reservations"), "ledger")
        .addStateStore(store("orders"), "orders")
        .addSink("changes", PREFIX + "ledger.changes", text.serializer(), bytes.serializer(), "ledger")
        .addSink("outcomes", PREFIX + "orders.outcomes", text.serializer(), bytes.serializer(), "ledger");
    for (String channel : CHANNELS) {
      topology.addSink(channel, PREFIX + "availability." + channel, text.serializer(), bytes.serializer(), "ledger");
    }
    return topology;
  }

  static KafkaStreams start(int commitMs, int threads) throws InterruptedException {
    Properties settings = new Properties();
    settings.putAll(Map.of(
        "application.id", PREFIX + "peer",
        "bootstrap.servers", System.getProperty("brokers"),
        "processing.guarantee", "exactly_once_v2",
        "state.dir", System.getProperty("stateDir"),
        "num.stream.threads", "" + threads,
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
    while (streams.state() != KafkaStreams.State.RUNNING) Thread.sleep(50);
    return streams;
  }

  /** Each line of input is a commit interval and a number of threads to run with. The JVM stays warm between them. */
  public static void main(String[] arguments) throws InterruptedException {
    KafkaStreams streams = null;
    for (Scanner tunings = new Scanner(System.in); tunings.hasNextInt(); System.out.println("running")) {
      if (streams != null) {
        streams.close(CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
      }
      streams = start(tunings.nextInt(), tunings.nextInt());
    }
    Runtime.getRuntime().halt(0);
  }
}
