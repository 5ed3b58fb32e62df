import { MailServer } from '../../test/support/mail-server';
import { Smtp, smtpSettings } from './smtp';

const SMTP_FROM = 'Shop <shop@shop.example>';
const mail = { id: 'n1', to: 'ann@example.com', subject: 'Sorry', body: 'It sold.', writtenAt: 0, deferrals: 0 };

describe('with a server', () => {
  let server: MailServer;
  let smtp: Smtp;
  beforeEach(async () => {
    server = await new MailServer().start();
    smtp = new Smtp(smtpSettings({ SMTP_URL: server.url, SMTP_FROM }));
  });
  afterEach(async () => {
    smtp.close();
    await server.stop();
  });

  test('a resend keeps its Message-ID, and another mail has its own', async () => {
    for (const sent of [mail, { ...mail, deferrals: 1 }, { ...mail, id: 'n2' }]) await smtp.send(sent);
    const [first, again, other] = server.received.map(({ headers }) => headers['message-id']);
    expect(first).toMatch(/^<\w{32}@shop\.example>$/);
    expect([again === first, other === first]).toEqual([true, false]);
  });

  test('line breaks in a subject or a body add no header and no recipient', async () => {
    await smtp.send({ ...mail, subject: 'Lot\r\nBcc: eve@example.com', body: 'a\r\n.\r\nRCPT TO:<eve@example.com>' });
    expect(server.received).toMatchObject([{ to: ['ann@example.com'], body: 'a\n.\nRCPT TO:<eve@example.com>\n' }]);
    expect(server.received[0].headers.bcc).toBeUndefined();
  });

  test.each([
    ['550 5.1.1 no such user', 'refused'],
    ['452 4.2.2 mailbox full', 'deferred'],
    ['554 5.7.1 relaying denied', 'deferred'],
    ['550 5.1.0 sender address rejected', 'deferred'],
    ['550 Sender verify failed', 'deferred'],
  ])('after "%s" that mail is %s, and the next is sent', async (reply, result) => {
    server.refusals.set(mail.to, reply);
    expect(await smtp.send(mail)).toEqual({ result, reply: expect.stringContaining(reply) });
    expect((await smtp.send({ ...mail, to: 'bob@example.com' })).result).toBe('sent');
  });

  test.each([
    ['shop@shop.example', '550 unknown sender'],
    [mail.to, '530 log in first'],
    [mail.to, '421 shutting down'],
  ])('%s: "%s" is an outage, and costs no mail', async (address, reply) => {
    server.refusals.set(address, reply);
    await expect(smtp.send(mail)).rejects.toMatchObject({ code: 'unavailable' });
    server.refusals.clear();
    expect((await smtp.send(mail)).result).toBe('sent');
  });

  test.each([
    '554 Message rejected: Email address is not verified.',
    '550 The from address does not match a verified Sender Identity.',
    '550 5.1.1 whose address is not said',
  ])('"%s" after DATA defers the mail', async (reply) => {
    server.refusesData = () => reply;
    expect(await smtp.send(mail)).toEqual({ result: 'deferred', reply: expect.stringContaining(reply) });
  });

  test('a mail that ends every session makes way at its third try, unless the server is down for all', async () => {
    const tries = async () => {
      const results = [];
      for (let n = 0; n < 3; n++) results.push((await smtp.send(mail).catch(({ code }) => ({ result: code }))).result);
      return results;
    };
    server.refusesData = () => '421 the content filter crashed';
    expect(await tries()).toEqual(['unavailable', 'unavailable', 'deferred']);
    await server.stop();
    expect(await tries()).toEqual(['unavailable', 'unavailable', 'unavailable']);
  });

  test('where TLS is required, nothing goes to a server that lacks it', async () => {
    const strict = new Smtp({ ...smtpSettings({ SMTP_URL: server.url, SMTP_FROM }), requireTLS: true });
    await expect(strict.send(mail)).rejects.toMatchObject({ code: 'unavailable' });
    strict.close();
    expect(server.received).toEqual([]);
  });
});

test('a password that leaves this machine requires TLS', () => {
  const urls = ['smtp://u:secret@mail.example', 'smtp://u:secret@localhost', 'smtp://mail.example'];
  expect(urls.map((SMTP_URL) => smtpSettings({ SMTP_URL, SMTP_FROM }).requireTLS)).toEqual([true, false, false]);
});

test('wrong settings are named, without the password', () => {
  expect(smtpSettings({})).toBeNull();
  expect(() => smtpSettings({ SMTP_URL: 'u:secret@mail.example', SMTP_FROM })).toThrow(/^SMTP_URL must(?!.*secret)/);
  expect(() => smtpSettings({ SMTP_URL: 'smtp://mail.example' })).toThrow('SMTP_FROM');
});
