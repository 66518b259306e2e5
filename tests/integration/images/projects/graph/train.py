import tensorflow as tf

loss = tf.square(tf.get_variable("weight", ()) - 3)
step = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
with tf.Session() as run:
    run.run(tf.global_variables_initializer())
    losses = [run.run([loss, step])[0] for _ in range(20)]
print("epoch 1 loss", losses[-1])
