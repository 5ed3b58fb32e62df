import { Counter } from 'prom-client';

export const mails = new Counter({
  name: 'stockline_mails_total',
  help: 'Attempts to send a mail, by result. `no_address` is an apology to a buyer whose address is not known.',
  labelNames: ['result'],
  registers: [],
});
for (const result of ['sent', 'deferred', 'refused', 'no_address']) mails.inc({ result }, 0);
