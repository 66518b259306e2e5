import jax

given = jax.random.normal(jax.random.key(0), (256, 256))
step = jax.jit(jax.value_and_grad(lambda weights: ((given @ weights - given) ** 2).mean()))
weights = given * 0
for _ in range(2000):
    loss, slope = step(weights)
    weights -= slope
print("epoch 1 loss", float(loss))
