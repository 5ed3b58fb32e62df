import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Cluster, startCluster } from './brokers';

export type SecureBroker = Cluster & Readonly<{ caFile: string }>;

/** kafkajs renews a login 10 s before it ends, and Kafka allows one renewal a second. */
export const LOGIN_LIFETIME_MS = 12_000;

const MECHANISMS = ['SCRAM-SHA-256', 'SCRAM-SHA-512'];
const SECURITY = 'org.apache.kafka.common.security';

/**
 * Starts one broker whose `bootstrap` address takes SASL over TLS. Each user may log in with PLAIN or either SCRAM,
 * and may do nothing until an ACL allows it. ACLs are granted through `direct`, where anything is allowed.
 * A SCRAM-SHA-256 login expires. OAUTHBEARER takes an unsigned token with the scope `kafka`, until that expires.
 */
export async function startSecureBroker(passwords: Readonly<Record<string, string>>): Promise<SecureBroker> {
  const directory = mkdtempSync(join(tmpdir(), 'stockline-tls-'));
  const caFile = join(directory, 'certificate.pem');
  const keyFile = join(directory, 'key.pem');
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=broker -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...request.split(' '), '-keyout', keyFile, '-out', caFile], { stdio: 'pipe' });
  const oneLine = (file: string): string => readFileSync(file, 'utf8').replaceAll('\n', ' ');

  const users = Object.entries(passwords);
  const plainUsers = users.map(([user, password]) => `user_${user}="${password}"`).join(' ');
  const cluster = await startCluster({
    properties: {
      'listener.security.protocol.map': 'CLIENT:SASL_SSL,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT',
      'ssl.keystore.type': 'PEM',
      'ssl.keystore.key': oneLine(keyFile),
      'ssl.keystore.certificate.chain': oneLine(caFile),
      'sasl.enabled.mechanisms': ['PLAIN', 'OAUTHBEARER', ...MECHANISMS].join(),
      'listener.name.client.plain.sasl.jaas.config': `${SECURITY}.plain.PlainLoginModule required ${plainUsers};`,
      'listener.name.client.scram-sha-256.sasl.jaas.config': `${SECURITY}.scram.ScramLoginModule required;`,
      'listener.name.client.scram-sha-512.sasl.jaas.config': `${SECURITY}.scram.ScramLoginModule required;`,
      'listener.name.client.scram-sha-256.connections.max.reauth.ms': String(LOGIN_LIFETIME_MS),
      'listener.name.client.oauthbearer.sasl.jaas.config': `${SECURITY}.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker" unsecuredValidatorRequiredScope="kafka";`,
      'listener.name.client.oauthbearer.connections.max.reauth.ms': '3600000',
      'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
      'super.users': 'User:ANONYMOUS',
    },
    formatArguments: users.flatMap(([user, password]) =>
      MECHANISMS.flatMap((mechanism) => ['--add-scram', `${mechanism}=[name=${user},password=${password}]`]),
    ),
  });

  return {
    ...cluster,
    caFile,
    async close() {
      await cluster.close();
      rmSync(directory, { recursive: true });
    },
  };
}
