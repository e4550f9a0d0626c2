let start work = ignore (Thread.create work ())
