import { count, level, order, testScenarios } from '../support/scenario';

const start = [count('A', 10, '08:00'), order('placed', 'o', '09:00', [['A', 3]])];
const story = (name, events, stock, more = {}) => ({
  name,
  events: [...start, ...events],
  expect: { stock: { A: stock }, ...more },
});
const lowered = order('amended', 'o', '10:00', [['A', 2]]);
const emptied = order('amended', 'o', '12:00');

testScenarios([
  story('an amendment lowers a line', [lowered], level(10, 2, 8)),
  story('it never raises one', [order('amended', 'o', '10:00', [['A', 9]])], level(10, 3, 7)),
  story('a later raise overrides it', [lowered, order('placed', 'o', '11:00', [['A', 4]])], level(10, 4, 6)),
  story(
    'a line id does not hide a line that had none',
    [order('amended', 'o', '10:00', [['A', 2, 'L']])],
    level(10, 2, 8),
  ),
  story(
    'a shipment with no lines takes what the order held at its time',
    [emptied, order('shipped', 'o', '11:00'), lowered],
    level(8, 0, 8),
  ),
  story(
    'units that come back get a new outcome',
    [emptied, order('amended', 'o', '13:00', [['A', 3]])],
    level(10, 3, 7),
    {
      outcomes: ['o/A reserved', 'o/A reserved'],
    },
  ),
  story(
    'a bad line does not pass for a removed one',
    [
      order('amended', 'o', '10:00', [
        ['B', 1],
        ['A', 1.0005],
      ]),
    ],
    level(10, 3, 7),
    { deadLetters: 1 },
  ),
]);
