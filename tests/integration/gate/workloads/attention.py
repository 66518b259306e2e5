"""An LSTM with attention. Autobatched in too small a --dynet-mem, it meets DyNet's pool error."""

import dynet
from common import save

model = dynet.ParameterCollection()
lstm = dynet.LSTMBuilder(1, 128, 256, model)
letters = model.add_lookup_parameters((50, 128))


output = model.add_parameters((50, 256))


def losses(text):
    states = lstm.initial_state().transduce([letters[letter] for letter in text])
    memory = dynet.concatenate_cols(states)
    for position, state in enumerate(states):
        context = memory * dynet.softmax(dynet.transpose(memory) * state)
        yield dynet.pickneglogsoftmax(output * context, text[position])


texts = [[(line + step) % 50 for step in range(100 - 7 * line)] for line in range(8)]
trainer = dynet.SimpleSGDTrainer(model)
for _ in range(2):
    dynet.renew_cg()
    loss = dynet.esum([part for text in texts for part in losses(text)])
    value = loss.value()
    loss.backward()
    trainer.update()
print(f"Epoch loss: {value}")
save(value)
