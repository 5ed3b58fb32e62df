export { deleteKafkaTopics, openKafkaLog } from './kafka-log';
export { type KafkaAccess, type KafkaOptions, kafkaOptionsFrom } from './options';
