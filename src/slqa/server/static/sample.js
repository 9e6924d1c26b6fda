export const SAMPLE = {
  text: `The Sydney Harbour Bridge is a steel arch bridge that joins the city's centre to the North Shore. It carries trains, cars, bicycles and people on foot. Because of its shape, locals call it the Coathanger.

The bridge was built by Dorman Long, a firm from Middlesbrough in England. John Bradfield, an engineer at the Department of Public Works, oversaw the project. Work began in 1923, and the two halves of the arch met seven years later. Six million rivets hold the steel together.

The bridge opened on 19 March 1932. Before the premier, Jack Lang, could cut the ribbon, Francis de Groot rode up on a horse and slashed it with a sword. The ribbon was tied together again, and the ceremony went on.`,
  questions: [
    "What did de Groot cut the ribbon with?",
    "Which firm built the bridge?",
    "How many rivets are there?",
    "Who painted the arch?",
  ],
};
