import { deleteTopics, kafkaLog, SHARED_BROKER, uniquePrefix } from '../../../test/support/kafka-log';
import { describeLogContract } from '../../../test/support/log-contract';

describeLogContract('Kafka', () => {
  const prefix = uniquePrefix();
  return { log: kafkaLog(SHARED_BROKER, prefix), cleanUp: () => deleteTopics(SHARED_BROKER, prefix) };
});
