import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import pino from 'pino';
import { kafkaOptionsFrom, openKafkaLog } from '.';

const directory = mkdtempSync(join(tmpdir(), 'stockline-mtls-'));
afterAll(() => rmSync(directory, { recursive: true }));

test('a client certificate with an encrypted key is shown to a server that asks for one', async () => {
  const [certificate, key] = [join(directory, 'certificate.pem'), join(directory, 'key.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -passout pass:opens-it -subj /CN=ledger';
  const names = ['-addext', 'subjectAltName=IP:127.0.0.1', '-keyout', key, '-out', certificate];
  execFileSync('openssl', [...request.split(' '), ...names], { stdio: 'pipe' });
  const cert = readFileSync(certificate);
  const server = createServer({ cert, ca: cert, key: readFileSync(key), passphrase: 'opens-it', requestCert: true });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const env = {
    KAFKA_BOOTSTRAP_SERVERS: `127.0.0.1:${server.address().port}`,
    KAFKA_SECURITY_PROTOCOL: 'SSL',
    KAFKA_SSL_CA_LOCATION: certificate,
    KAFKA_SSL_CERTIFICATE_LOCATION: certificate,
    KAFKA_SSL_KEY_LOCATION: key,
    KAFKA_SSL_KEY_PASSWORD: 'opens-it',
  };
  const log = openKafkaLog({ ...kafkaOptionsFrom(env), prefix: '', logger: pino({ level: 'silent' }) });
  const asking = log.describe(['any']).catch((error) => error.message);
  const [socket] = await once(server, 'secureConnection');
  const shown = socket.getPeerCertificate().subject.CN;
  await log.close();
  socket.destroy();
  server.close();

  expect([shown, await asking]).toEqual(['ledger', 'The log is closed']);
  expect(() => kafkaOptionsFrom({ ...env, KAFKA_SSL_KEY_PASSWORD: 'wrong' })).toThrow('KAFKA_SSL_*');
});
